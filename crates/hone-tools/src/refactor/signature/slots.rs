//! The new parameter list, in terms of the old one.

use hone_plugin::index::{File, Index, Symbol, Traits};
use hone_plugin::model::{Error, Result};
use hone_plugin::roslyn::{FindMalformed, List};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::refactor::names;

const MOST_PARAMETERS: usize = 256;
const LONGEST_TEXT: usize = 4096;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Parameter {
    name: String,
    /// For a new parameter, with any modifier: `out int`.
    r#type: Option<String>,
    default_value: Option<String>,
    /// What existing calls pass for a new parameter.
    argument: Option<String>,
}

pub(super) enum Slot<'a> {
    /// The old parameter at this position.
    Kept(usize, &'a Parameter),
    Added(Added<'a>),
}

pub(super) struct Added<'a> {
    pub name: String,
    pub r#type: &'a str,
    pub default_value: Option<&'a str>,
    pub argument: Option<&'a str>,
}

impl Added<'_> {
    pub fn declaration(&self, with_default: bool) -> String {
        let default = self.default_value.filter(|_| with_default).map(|value| format!(" = {value}"));
        format!("{} {}{}", self.r#type, names::escaped(&self.name), default.unwrap_or_default())
    }
}

pub(super) struct Slots<'a> {
    pub slots: Vec<Slot<'a>>,
    pub symbol: &'a Symbol,
}

fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

impl<'a> Slots<'a> {
    pub fn new(index: &Index<'_>, symbol: &'a Symbol, parameters: &'a [Parameter]) -> Result<Self> {
        let mut texts =
            parameters.iter().flat_map(|parameter| [&parameter.r#type, &parameter.default_value, &parameter.argument]);
        if parameters.len() > MOST_PARAMETERS
            || texts.any(|text| given(text).is_some_and(|text| text.len() > LONGEST_TEXT))
        {
            return Err(Error::invalid_request(format!(
                "Give at most {MOST_PARAMETERS} parameters, with at most {LONGEST_TEXT} bytes in a field."
            )));
        }
        let (mut slots, mut seen) = (Vec::new(), names::Names::new());
        for parameter in parameters {
            let name = names::parse(&parameter.name, "A parameter's name")?;
            if !seen.insert(name.clone()) {
                return Err(Error::invalid_request(format!("The parameter {name} is listed twice.")));
            }
            let (default_value, argument) = (given(&parameter.default_value), given(&parameter.argument));
            slots.push(match (symbol.parameters.iter().position(|old| old.name == name), given(&parameter.r#type)) {
                (Some(_), _) if argument.is_some() => {
                    return Err(Error::invalid_request(format!("{name} keeps its arguments; leave out argument.")));
                }
                (Some(position), _) => Slot::Kept(position, parameter),
                (None, Some(r#type)) if default_value.or(argument).is_some() || r#type.starts_with("params ") => {
                    Slot::Added(Added { name, r#type, default_value, argument })
                }
                (None, _) => {
                    let known: Vec<_> = symbol.parameters.iter().map(|old| old.name.as_str()).collect();
                    return Err(Error::invalid_request(format!(
                        "{name} is new, so it needs type and either defaultValue or argument. The parameters now are ({}).",
                        known.join(", ")
                    )));
                }
            });
        }
        let slots = Self { slots, symbol };
        if symbol.has(Traits::EXTENSION_METHOD) && !matches!(slots.slots.first(), Some(Slot::Kept(0, _))) {
            return Err(Error::invalid_request(format!(
                "{} is the receiver, and must stay first.",
                symbol.parameters[0].name
            )));
        }
        let parameters: Vec<_> = slots.added().map(|added| added.declaration(true)).collect();
        let arguments: Vec<_> = slots.added().filter_map(|added| added.argument.map(str::to_owned)).collect();
        match index.ask(&FindMalformed { parameters: &parameters, arguments: &arguments })?.first() {
            Some(text) => {
                Err(Error::invalid_request(format!("{text:?} is not one well-formed parameter or argument.")))
            }
            None => Ok(slots),
        }
    }

    pub fn added(&self) -> impl Iterator<Item = &Added<'a>> {
        self.slots.iter().filter_map(|slot| match slot {
            Slot::Added(added) => Some(added),
            Slot::Kept(..) => None,
        })
    }

    pub fn keeps(&self, position: usize) -> bool {
        self.slots.iter().any(|slot| matches!(slot, Slot::Kept(kept, _) if *kept == position))
    }

    /// Whether every call can stay as it is.
    pub fn only_appends_optional(&self) -> bool {
        let count = self.symbol.parameters.len();
        self.slots.len() >= count
            && self.slots.iter().enumerate().all(|(position, slot)| match slot {
                Slot::Kept(old, _) => *old == position,
                Slot::Added(added) => position >= count && added.argument.is_none(),
            })
    }

    pub fn is_unchanged(&self) -> bool {
        self.only_appends_optional() && self.added().next().is_none()
    }

    /// A request may repeat the type and the default of a parameter that stays, but not change them.
    pub fn check_unchanged(&self, file: &File, list: &List) -> Result<()> {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        for slot in &self.slots {
            let Slot::Kept(position, parameter) = slot else { continue };
            let (Some(item), old) = (list.items.get(*position), &self.symbol.parameters[*position]) else { continue };
            let written = |span: Option<_>| span.map(|span| squeezed(file.document().text.slice(span)));
            let types = [written(item.r#type), self.symbol.type_data(old.r#type).map(|data| squeezed(&data.display))];
            let unmodified = |text: &str| {
                let is_modifier = |word: &&str| names::is_listed("this ref out in params scoped readonly", word);
                text.split_whitespace().skip_while(is_modifier).collect::<String>()
            };
            let defaults = [written(item.default_value), old.default_value.as_deref().map(squeezed)];
            if given(&parameter.r#type).is_some_and(|text| !types.contains(&Some(unmodified(text))))
                || given(&parameter.default_value).is_some_and(|text| !defaults.contains(&Some(squeezed(text))))
            {
                let message = format!("{} keeps its type and default. To change those, use stage-edit.", old.name);
                return Err(Error::invalid_request(message));
            }
        }
        Ok(())
    }
}
