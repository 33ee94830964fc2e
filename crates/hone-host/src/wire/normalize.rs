//! Brings arguments, as models really send them, into the exact form of a tool's request.

use hone_model::{Error, Result, nearest};
use serde_json::{Map, Value};
use uuid::Uuid;

use super::shape::{Reading, Shape, is_required, read};

/// How much of a bad name or value a message repeats.
const QUOTED_CHARACTERS: usize = 60;

/// Matches names whatever their case, parses values that arrive as JSON strings and drops what stands for "absent".
/// Anything else that does not fit is an `InvalidRequest` that names its path.
pub fn normalize(arguments: Value, full_schema: &Value) -> Result<Value> {
    let arguments = if arguments.is_null() { Map::new().into() } else { arguments };
    match read(full_schema).shape {
        // The schema of a request without fields does not list them.
        Shape::Dictionary(Value::Bool(_)) => record(arguments, &Map::new(), full_schema, "", false),
        _ => value(arguments, full_schema, ""),
    }
}

fn value(given: Value, schema: &Value, path: &str) -> Result<Value> {
    let Reading { shape, schema, nullable } = read(schema);
    let given = match shape {
        Shape::Any | Shape::Text | Shape::OneOf(_) => given,
        Shape::Selector(_) if !given.as_str().is_some_and(|text| text.trim_start().starts_with('{')) => given,
        _ => unwrap_string(given),
    };
    match (shape, given) {
        (_, Value::Null) if nullable => Ok(Value::Null),
        (Shape::Any, given)
        | (Shape::Boolean, given @ Value::Bool(_))
        | (Shape::Number, given @ Value::Number(_))
        | (Shape::Selector(_), given @ Value::String(_)) => Ok(given),
        (Shape::Text, Value::String(text)) if schema["format"] == "uuid" => match Uuid::try_parse(text.trim()) {
            Ok(id) => Ok(id.to_string().into()),
            Err(_) => Err(mismatch(path, "a UUID from an earlier reply", &text.into())),
        },
        (Shape::Text, given @ Value::String(_)) => Ok(given),
        (Shape::Integer, given) => integer(&given, schema, path),
        (Shape::OneOf(names), given) => {
            let matching = given.as_str().and_then(|text| find_name(names.iter().copied(), text.trim()));
            matching.map(Value::from).ok_or_else(|| mismatch(path, &format!("one of {}", names.join(", ")), &given))
        }
        (Shape::List(item), Value::Array(items)) => {
            items.into_iter().enumerate().map(|(index, each)| value(each, item, &format!("{path}[{index}]"))).collect()
        }
        (Shape::Record(properties), given) => record(given, properties, schema, path, false),
        (Shape::Selector(object), given @ Value::Object(_)) => {
            record(given, object["properties"].as_object().unwrap_or(&Map::new()), object, path, true)
        }
        (Shape::Dictionary(Value::Bool(false)), given) => record(given, &Map::new(), schema, path, false),
        (Shape::Dictionary(item), Value::Object(members)) => {
            members.into_iter().map(|(key, each)| Ok((key.clone(), value(each, item, &join(path, &key))?))).collect()
        }
        (Shape::Boolean, given) => Err(mismatch(path, "true or false", &given)),
        (Shape::Number, given) => Err(mismatch(path, "a number", &given)),
        (Shape::Text, given) => Err(mismatch(path, "a string", &given)),
        (Shape::List(_), given) => Err(mismatch(path, "an array", &given)),
        (Shape::Dictionary(_), given) => Err(mismatch(path, "an object", &given)),
        (Shape::Selector(_), given) => Err(mismatch(path, "a string or an object", &given)),
    }
}

fn unwrap_string(given: Value) -> Value {
    given.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(given)
}

fn integer(given: &Value, schema: &Value, path: &str) -> Result<Value> {
    let (lowest, highest) = match schema["format"].as_str() {
        Some("int32") => (i32::MIN.into(), i32::MAX.into()),
        Some("uint32") => (0, u32::MAX.into()),
        _ => (i64::MIN, i64::MAX),
    };
    let lowest = schema["minimum"].as_i64().unwrap_or(lowest);
    let highest = schema["maximum"].as_i64().unwrap_or(highest);
    let whole_float = || given.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15);
    let number = given.as_i64().or_else(|| whole_float().map(|number| number as i64));
    number.filter(|number| (lowest..=highest).contains(number)).map(Value::from).ok_or_else(|| {
        let wanted = match (lowest, highest) {
            (i64::MIN, i64::MAX) => "an integer".to_owned(),
            (_, i64::MAX) => format!("an integer of at least {lowest}"),
            _ => format!("an integer from {lowest} to {highest}"),
        };
        mismatch(path, &wanted, given)
    })
}

fn record(
    given: Value,
    properties: &Map<String, Value>,
    schema: &Value,
    path: &str,
    in_selector: bool,
) -> Result<Value> {
    let Value::Object(members) = given else { return Err(mismatch(path, "an object", &given)) };
    let mut normal = Map::new();
    for (key, member) in members {
        let name = find_name(properties.keys().map(String::as_str), &key);
        let name = name.ok_or_else(|| unknown(&key, properties, path))?;
        let reading = read(&properties[name]);
        let is_selector = matches!(reading.shape, Shape::Selector(_));
        let keeps_null = reading.nullable && is_required(schema, name);
        let is_blank = member.as_str().is_some_and(|text| text.trim().is_empty());
        if (member.is_null() && !keeps_null) || (is_blank && (in_selector || is_selector)) {
            continue;
        }
        let path = join(path, name);
        let member = value(member, &properties[name], &path)?;
        if (member.is_null() && !keeps_null) || (is_selector && member.as_object().is_some_and(Map::is_empty)) {
            continue;
        }
        if normal.insert(name.to_owned(), member).is_some() {
            return Err(Error::invalid_request(format!("'{path}' is given twice.")));
        }
    }
    match properties.keys().find(|name| is_required(schema, name) && !normal.contains_key(*name)) {
        Some(name) => Err(Error::invalid_request(format!("'{}' is required.", join(path, name)))),
        None => Ok(normal.into()),
    }
}

fn find_name<'a>(mut names: impl Iterator<Item = &'a str> + Clone, given: &str) -> Option<&'a str> {
    names.clone().find(|name| *name == given).or_else(|| names.find(|name| name.eq_ignore_ascii_case(given)))
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() { shorten(name) } else { format!("{path}.{}", shorten(name)) }
}

fn shorten(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn unknown(key: &str, properties: &Map<String, Value>, path: &str) -> Error {
    let mut help = nearest(key, properties.keys().map(|name| (name.as_str(), name.clone())));
    if help.is_empty() && !properties.is_empty() {
        help = format!(" Known: {}", properties.keys().map(String::as_str).collect::<Vec<_>>().join(", "));
    }
    Error::invalid_request(format!("'{}' is not a known property.{help}", join(path, key)))
}

fn mismatch(path: &str, wanted: &str, given: &Value) -> Error {
    let subject = if path.is_empty() { "The arguments".to_owned() } else { format!("'{path}'") };
    Error::invalid_request(format!("{subject} must be {wanted}, not {}.", shorten(&given.to_string())))
}
