//! Serves any tool set on stdin and stdout.
