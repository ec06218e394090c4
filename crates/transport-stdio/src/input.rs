//! Reads lines of bounded length.

use std::io;

use gitward_mcp_protocol::serve::MAX_MESSAGE_BYTES;
use rmcp::transport::io::StdioReader;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

pub(crate) enum Line {
    Whole(Vec<u8>),
    /// The start of a line whose rest was skipped.
    TooLong(Vec<u8>),
}

pub(crate) struct Input(BufReader<StdioReader>);

impl Input {
    pub(crate) fn new(reader: StdioReader) -> Self {
        Self(BufReader::new(reader))
    }

    /// The next line that is not blank. The last one needs no line ending.
    pub(crate) async fn next_line(&mut self) -> io::Result<Option<Line>> {
        loop {
            let line = self.read_part().await?;
            if line.is_empty() {
                return Ok(None);
            }
            if is_unfinished(&line) {
                while is_unfinished(&self.read_part().await?) {}
                return Ok(Some(Line::TooLong(line)));
            }
            if !line.trim_ascii().is_empty() {
                return Ok(Some(Line::Whole(line)));
            }
        }
    }

    /// Reads to the end of the line, or to one byte past the limit.
    async fn read_part(&mut self) -> io::Result<Vec<u8>> {
        let mut part = Vec::new();
        let mut bounded = (&mut self.0).take(MAX_MESSAGE_BYTES as u64 + 1);
        bounded.read_until(b'\n', &mut part).await?;
        Ok(part)
    }
}

fn is_unfinished(part: &[u8]) -> bool {
    part.len() > MAX_MESSAGE_BYTES && !part.ends_with(b"\n")
}
