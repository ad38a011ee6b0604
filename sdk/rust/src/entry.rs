//! What entry points are given, and how their answers become a response.

use crate::outcome::Field;
use crate::{Dict, Error, Result, Value, code, host, stream};

pub enum Entry {
    Module(fn(&mut Task) -> Result<()>),
    Filter(fn(&Call) -> Result<Value>),
    Test(fn(&Call) -> Result<bool>),
    Lookup(fn(&Call) -> Result<Vec<Value>>),
}

/// One use of a filter, test or lookup.
#[non_exhaustive]
pub struct Call {
    pub name: String,
    /// A filter's or test's input and then its arguments, or a lookup's terms.
    pub args: Vec<Value>,
    /// Keyword arguments.
    pub options: Dict,
}

impl Call {
    /// A filter's or test's input.
    pub fn input(&self) -> &Value {
        &self.args[0]
    }

    /// An argument that may be given by position (the input is 0) or by name.
    pub fn arg(&self, position: usize, name: &str) -> Option<&Value> {
        self.args.get(position).or_else(|| self.options.get(name))
    }
}

/// One run of a module on one host.
#[non_exhaustive]
pub struct Task {
    pub name: String,
    /// The inventory name.
    pub host: String,
    /// The host that stands in as the target, if the task is delegated.
    pub delegate: String,
    /// Checked against the manifest, with defaults filled in.
    pub options: Dict,
    /// The options that the task itself set.
    pub given: Vec<String>,
    /// Predict changes and make none.
    pub check: bool,
    /// The operator wants to see changes.
    pub diff: bool,
    pub verbosity: i64,
    /// The time limit, if the module is to detach.
    pub async_seconds: i64,
    /// What the task reports, even if the module then fails.
    pub result: Dict,
    handover: Value,
}

impl Task {
    /// A text option. It is an error if it has no value or is not UTF-8.
    pub fn text(&self, option: &str) -> Result<String> {
        let text = self.options[option].as_str().map(String::from);
        text.ok_or_else(|| Error::new(format!("the option {option} must be UTF-8 text")))
    }

    /// Adds a return value.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.result.insert(name, value);
    }

    /// Reports that the host was changed, or in check mode would be.
    pub fn changed(&mut self) {
        self.set("changed", true);
    }

    /// Shows a change under `--diff`. `before` and `after` are both text or both dicts.
    pub fn add_diff(&mut self, header: &str, before: impl Into<Value>, after: impl Into<Value>) {
        if self.diff {
            let mut diffs: Vec<Value> = Field::read(self.result.remove("diff").unwrap_or_default());
            let headers = Dict::new().with("before_header", header).with("after_header", header);
            diffs.push(headers.with("before", before).with("after", after).into());
            self.set("diff", diffs);
        }
    }

    /// Makes another module carry out the task once this one has returned.
    pub fn hand_over(&mut self, module: &str, options: Dict) {
        self.handover = Dict::new().with("module", module).with("options", options).into();
    }
}

pub(crate) fn respond(request: Value, entries: &[(&str, &str, Entry)]) -> Value {
    stream::LAST.set(0);
    let (kind, name) = (request["kind"].as_str().unwrap_or_default(), request["name"].as_str().unwrap_or_default());
    let response = match entries.iter().find(|entry| (entry.0, entry.1) == (kind, name)).map(|entry| &entry.2) {
        Some(Entry::Module(run)) => run_module(*run, request),
        Some(Entry::Filter(run)) => run_function(*run, request),
        Some(Entry::Test(run)) => run_function(*run, request),
        Some(Entry::Lookup(run)) => run_function(*run, request),
        None => {
            let message = format!("the plugin registers no {kind} named {name}");
            Dict::new().with("error", Error::with_code(code::INVALID, message))
        }
    };
    response.with("warnings", host::WARNINGS.take()).into()
}

fn run_function<T: Into<Value>>(run: fn(&Call) -> Result<T>, mut request: Value) -> Dict {
    let call = Call {
        name: Field::read(request.take("name")),
        args: Field::read(request.take("args")),
        options: Field::read(request.take("options")),
    };
    match run(&call) {
        Ok(value) => Dict::new().with("value", value),
        Err(error) => Dict::new().with("error", error),
    }
}

fn run_module(run: fn(&mut Task) -> Result<()>, mut request: Value) -> Dict {
    let mut task = Task {
        name: Field::read(request.take("name")),
        host: Field::read(request.take("host")),
        delegate: Field::read(request.take("delegate")),
        options: Field::read(request.take("options")),
        given: Field::read(request.take("given")),
        check: Field::read(request.take("check")),
        diff: Field::read(request.take("diff")),
        verbosity: Field::read(request.take("verbosity")),
        async_seconds: Field::read(request.take("async")),
        result: Dict::new(),
        handover: Value::Null,
    };
    let error = run(&mut task).err().map(Value::from).unwrap_or_default();
    Dict::new().with("value", task.result).with("error", error).with("handover", task.handover)
}
