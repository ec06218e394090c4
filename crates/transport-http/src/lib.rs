//! Serves any tool set over loopback HTTP.
