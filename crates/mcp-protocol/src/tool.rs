//! Declaring a tool.

use std::sync::{LazyLock, OnceLock};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fault::{self, Fault};
use crate::paging::{DEFAULT_MAX_BYTES, PageArguments, PageRequest};
use crate::{CallContext, Object, Paging, ToolError, arguments, schema};

static PAGE_SCHEMA: LazyLock<Object> = LazyLock::new(schema::of_arguments::<PageArguments>);

/// The four hints from which a client decides whether to ask its user before a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Annotations {
    /// It changes nothing.
    pub read_only: bool,
    /// It may overwrite or delete something.
    pub destructive: bool,
    /// Repeating it has no further effect.
    pub idempotent: bool,
    /// It reaches beyond this machine.
    pub open_world: bool,
}

impl Annotations {
    /// Only reads.
    pub const READ: Self = Self {
        read_only: true,
        ..Self::CHANGE.idempotent()
    };
    /// Changes something, and destroys nothing.
    pub const CHANGE: Self = Self {
        read_only: false,
        destructive: false,
        idempotent: false,
        open_world: false,
    };
    /// May overwrite or delete something.
    pub const DESTRUCTIVE: Self = Self {
        destructive: true,
        ..Self::CHANGE
    };

    /// The same, for a tool that has no further effect when repeated.
    #[must_use]
    pub const fn idempotent(mut self) -> Self {
        self.idempotent = true;
        self
    }

    /// The same, for a tool that reaches beyond this machine.
    #[must_use]
    pub const fn open_world(mut self) -> Self {
        self.open_world = true;
        self
    }
}

/// The argument type of a tool that takes none.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
pub struct NoArguments {}

/// A tool that still lacks its handler. Start with [`Tool::declare`].
#[must_use]
pub struct Declaration {
    pub(crate) name: &'static str,
    pub(crate) title: String,
    pub(crate) description: String,
    pub(crate) annotations: Annotations,
    pub(crate) paging: Option<Paging>,
    pub(crate) waits: bool,
}

impl Declaration {
    /// Adds the arguments `cursor` and `max_bytes`, and cuts the result into pages.
    pub fn paged(mut self, paging: Paging) -> Self {
        self.paging = Some(paging);
        self
    }

    /// Marks a handler that mostly waits. Such calls have a bound of their own, so that any number
    /// of them leaves room for the others.
    pub fn waits(mut self) -> Self {
        self.waits = true;
        self
    }

    /// Completes the tool. The handler may block; it runs on a thread of its own.
    pub fn handler<Args, Out, Error>(
        self,
        handler: impl Fn(Args, &CallContext) -> Result<Out, Error> + Send + Sync + 'static,
    ) -> Tool
    where
        Args: DeserializeOwned + JsonSchema,
        Out: Serialize + JsonSchema,
        Error: Into<ToolError>,
    {
        self.handler_with(move |NoArguments {}, arguments, call| handler(arguments, call))
    }

    /// Like [`handler`](Self::handler), for a tool that also takes arguments shared with others.
    ///
    /// The client sees one flat object. The fields of `Shared` are taken out of it first, so `Args`
    /// can be a library's own request type.
    pub fn handler_with<Shared, Args, Out, Error>(
        self,
        handler: impl Fn(Shared, Args, &CallContext) -> Result<Out, Error> + Send + Sync + 'static,
    ) -> Tool
    where
        Shared: DeserializeOwned + JsonSchema,
        Args: DeserializeOwned + JsonSchema,
        Out: Serialize + JsonSchema,
        Error: Into<ToolError>,
    {
        let run = move |shared, own, page: Option<&PageRequest<'_>>, call: &CallContext| {
            let result = handler(arguments::typed(shared)?, arguments::typed(own)?, call)
                .map_err(|error| Failure::Tool(error.into()))?;
            let complete = serde_json::to_string(&result)
                .map_err(|error| Fault::new(&fault::INTERNAL).with("reason", error))?;
            match page {
                Some(page) => Ok(page.cut(complete)?),
                None => Ok(complete),
            }
        };
        Tool {
            declared: self,
            own_schema: schema::of_arguments::<Args>,
            shared_schema: schema::of_arguments::<Shared>,
            result_schema: schema::of_result::<Out>,
            schemas: OnceLock::new(),
            run: Box::new(run),
        }
    }
}

enum Failure {
    Protocol(Fault),
    Tool(ToolError),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Protocol(fault)
    }
}

type Run = dyn Fn(Object, Object, Option<&PageRequest<'_>>, &CallContext) -> Result<String, Failure>
    + Send
    + Sync;

struct Schemas {
    all: Object,
    shared: Object,
}

/// A name, a description, typed arguments and a handler. Listing, dispatch and the reference all
/// come from this.
pub struct Tool {
    pub(crate) declared: Declaration,
    own_schema: fn() -> Object,
    shared_schema: fn() -> Object,
    pub(crate) result_schema: fn() -> Object,
    /// Derived on first use, so that starting up costs nothing.
    schemas: OnceLock<Schemas>,
    run: Box<Run>,
}

impl Tool {
    /// Starts a tool. The description says when to use it; arguments are described by the doc
    /// comments of their type.
    pub fn declare(
        name: &'static str,
        title: impl Into<String>,
        description: impl Into<String>,
        annotations: Annotations,
    ) -> Declaration {
        Declaration {
            name,
            title: title.into(),
            description: description.into(),
            annotations,
            paging: None,
            waits: false,
        }
    }

    pub(crate) fn input_schema(&self) -> &Object {
        &self.schemas().all
    }

    fn schemas(&self) -> &Schemas {
        self.schemas.get_or_init(|| {
            let (mut all, shared) = ((self.own_schema)(), (self.shared_schema)());
            schema::extend(&mut all, shared.clone());
            if self.declared.paging.is_some() {
                schema::extend(&mut all, PAGE_SCHEMA.clone());
            }
            Schemas { all, shared }
        })
    }

    /// Checks the arguments, runs the handler and gives the result text.
    pub(crate) fn call(
        &self,
        arguments: Value,
        call: &CallContext,
        render: impl Fn(Fault) -> ToolError,
    ) -> Result<String, ToolError> {
        let max_bytes = match self.declared.paging {
            Some(_) => PageArguments::bound(&arguments),
            None => DEFAULT_MAX_BYTES,
        };
        self.try_call(arguments, call).map_err(|failure| {
            match failure {
                Failure::Protocol(fault) => render(fault),
                Failure::Tool(error) => error,
            }
            .within(max_bytes)
        })
    }

    fn try_call(&self, arguments: Value, call: &CallContext) -> Result<String, Failure> {
        let schemas = self.schemas();
        let mut own = arguments::checked(arguments, &schemas.all)?;
        let page = match &self.declared.paging {
            Some(paging) => {
                let asked = arguments::typed(arguments::peel(&mut own, &PAGE_SCHEMA))?;
                Some(PageRequest::new(paging, asked, self.declared.name, &own)?)
            }
            None => None,
        };
        let shared = arguments::peel(&mut own, &schemas.shared);
        (self.run)(shared, own, page.as_ref(), call)
    }
}
