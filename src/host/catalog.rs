//! Every function that scripts can call, with its signature and its doc comment.

use std::any::TypeId;
use std::fmt;

use rhai::{AST, Engine, FnAccess, FnNamespace, FuncInfo, Module, is_valid_identifier};

use crate::api::Native;

/// How a function is written in a script.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Form {
    /// `module::name(…)`.
    Qualified,
    /// `name(…)`.
    Global,
    /// `value.name`.
    Property,
    /// `value.name(…)`.
    Method,
    /// `value[…]`.
    Index,
    /// `value == …`, and the like.
    Operator,
}

/// One function, or one overload of it.
#[derive(Clone, Debug)]
pub struct Function {
    /// A native module's name, or a script module's path. Empty for Rhai's own functions.
    pub module: String,
    /// The name as scripts write it.
    pub name: String,
    /// How it is called.
    pub form: Form,
    /// Each parameter's name and, if it has one, its type. A receiver comes first.
    pub parameters: Vec<(String, String)>,
    /// The type of the result; empty if there is none, or if it is not declared.
    pub result: String,
    /// The type before the dot, if the function can be called that way.
    pub receiver: Option<TypeId>,
    /// The doc comment, without its markers.
    pub doc: String,
}

/// The functions of Rhai and of `natives`, in order of module and name.
pub fn native(natives: &[Native]) -> Vec<Function> {
    // The host's own engine knows no function's module, parameters or comment.
    let mut engine = Engine::new();
    for native in natives {
        let mut module = Module::new();
        for manifest in native.manifests {
            manifest.init_eager(&mut module);
            manifest.functions.iter().for_each(|function| function.register_into(&mut module));
        }
        engine.register_static_module(native.name, module.into());
    }
    let mut all = engine.collect_fn_metadata(None, Function::native, true);
    all.sort_by_cached_key(|function| (function.module.clone(), function.to_string()));
    all
}

/// The public functions of a compiled script, in order of name.
pub fn scripted(module: &str, ast: &AST) -> Vec<Function> {
    let public = ast.iter_functions().filter(|function| {
        function.access == FnAccess::Public && is_valid_identifier(function.name)
    });
    let mut all: Vec<_> = public
        .map(|function| {
            let this = function.this_type.map(|name| ("this".to_owned(), name.to_owned()));
            let own = function.params.iter().map(|name| (name.to_string(), String::new()));
            Function {
                module: module.to_owned(),
                name: function.name.to_owned(),
                form: match module {
                    _ if this.is_some() => Form::Method,
                    "" => Form::Global,
                    _ => Form::Qualified,
                },
                parameters: this.into_iter().chain(own).collect(),
                result: String::new(),
                receiver: None,
                doc: without_markers(function.comments.iter().copied()),
            }
        })
        .collect();
    all.sort_by_cached_key(|function| (function.name.clone(), function.parameters.len()));
    all
}

/// Doc comments as plain text.
pub fn without_markers<'a>(comments: impl IntoIterator<Item = &'a str>) -> String {
    let lines = comments.into_iter().flat_map(str::lines).map(|line| {
        let line = line.trim_start().trim_start_matches("///").trim_start_matches("//!");
        line.strip_prefix(' ').unwrap_or(line)
    });
    lines.collect::<Vec<_>>().join("\n")
}

impl Function {
    fn native(info: FuncInfo) -> Option<Self> {
        let metadata = info.metadata;
        let declared = metadata.params_info.iter().take(metadata.num_params);
        let parameters: Vec<_> = declared.map(|text| parameter(text)).collect();
        let is_global = info.namespace.is_empty() || metadata.namespace == FnNamespace::Global;
        let takes_handle = metadata.params_info.first().is_some_and(|text| text.contains("&mut"))
            || parameters.first().is_some_and(|(_, name)| name.starts_with(char::is_uppercase));
        let (name, form) = match &*metadata.name {
            "index$get$" => ("[]", Form::Index),
            name if let Some(name) = name.strip_prefix("get$") => (name, Form::Property),
            name if name.contains('$') => return None,
            name if !is_valid_identifier(name) => (name, Form::Operator),
            name if !is_global => (name, Form::Qualified),
            name if takes_handle && !matches!(&*parameters[0].1, "Fn" | "any") => {
                (name, Form::Method)
            }
            name => (name, Form::Global),
        };
        Some(Self {
            module: info.namespace.to_string(),
            name: name.to_owned(),
            form,
            parameters,
            result: script_type(&metadata.return_type),
            receiver: metadata.param_types.first().copied().filter(|_| form != Form::Qualified),
            doc: without_markers(metadata.comments.iter().map(|comment| comment.as_str())),
        })
    }

    /// The type before the dot, or the module before the `::`. Empty for a global function.
    pub fn owner(&self) -> &str {
        match self.form {
            Form::Global => "",
            Form::Qualified => self.module.rsplit('/').next().unwrap_or_default(),
            _ => self.parameters.first().map_or("", |(_, name)| name),
        }
    }

    /// The parameters from the `first` on, in brackets, and the result.
    pub fn call_from(&self, first: usize) -> String {
        format!("{}({}){}", self.name, self.list_from(first), self.arrow())
    }

    fn list_from(&self, first: usize) -> String {
        let typed = |(name, kind): &(String, String)| match &**kind {
            "" | "any" => name.clone(),
            _ => format!("{name}: {kind}"),
        };
        self.parameters.iter().skip(first).map(typed).collect::<Vec<_>>().join(", ")
    }

    fn arrow(&self) -> String {
        if self.result.is_empty() { String::new() } else { format!(" -> {}", self.result) }
    }
}

/// The signature.
impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (owner, name, arrow) = (self.owner(), &self.name, self.arrow());
        match self.form {
            Form::Qualified => write!(f, "{owner}::{}", self.call_from(0)),
            Form::Global => f.write_str(&self.call_from(0)),
            Form::Property => write!(f, "{owner}.{name}{arrow}"),
            Form::Method => write!(f, "{owner}.{}", self.call_from(1)),
            Form::Index => write!(f, "{owner}[{}]{arrow}", self.list_from(1)),
            Form::Operator => write!(f, "{owner} {name} {}{arrow}", self.list_from(1)),
        }
    }
}

/// The name and the type, as scripts know them, of a parameter that a native function declares.
fn parameter(declared: &str) -> (String, String) {
    let (name, rust) = declared.split_once(':').unwrap_or((declared, ""));
    (name.trim().trim_start_matches("mut ").to_owned(), script_type(rust))
}

/// What scripts call a type that a native function declares.
fn script_type(rust: &str) -> String {
    let rust = rust.replace("&mut", "").replace([' ', '&'], "");
    let wrappers = ["ScriptResult<", "RhaiResultOf<", "Result<", "Arc<"];
    let inner = wrappers.iter().fold(&*rust, |name, wrapper| name.trim_start_matches(wrapper));
    let path = inner.split([',', '>']).next().unwrap_or_default();
    let name = match path.rsplit("::").next().unwrap_or_default().trim_end_matches("Handle") {
        "()" => "",
        "str" | "String" | "ImmutableString" => "string",
        "i64" | "INT" => "int",
        "f64" | "FLOAT" => "float",
        "Dynamic" | "RhaiResult" => "any",
        "Array" => "array",
        "Map" => "map",
        "Blob" => "blob",
        "FnPtr" => "Fn",
        "Document" => "Source",
        name => name,
    };
    name.to_owned()
}
