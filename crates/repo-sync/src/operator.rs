//! Who asks for something.

/// Who asks, with a name for the log. A bare name is a tool's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator<'a> {
    /// A person. Setting up a network target allows its host and owner.
    Person(&'a str),
    /// An agent's tool call. It allows nothing, and cannot overwrite.
    Tool(&'a str),
}

impl<'a> Operator<'a> {
    pub(crate) fn name(self) -> &'a str {
        let (Self::Person(name) | Self::Tool(name)) = self;
        name
    }

    pub(crate) fn is_person(self) -> bool {
        matches!(self, Self::Person(_))
    }
}

impl<'a> From<&'a str> for Operator<'a> {
    fn from(name: &'a str) -> Self {
        Self::Tool(name)
    }
}
