//! Takes apart a fault's report, which for a fault in the worker is a .NET exception with its stack.

use schemars::JsonSchema;
use serde::Serialize;

const FRAMES: usize = 24;

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Exception {
    /// Whose code was running.
    component: Component,
    r#type: String,
    /// The report without its stack.
    message: String,
    stack_frames: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
struct Frame {
    component: Component,
    /// Always null, since .NET's reports leave it out.
    assembly: Option<String>,
    r#type: String,
    method: String,
    file: Option<String>,
    line: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
enum Component {
    Unknown,
    Hone,
    Roslyn,
    DotNet,
}

impl Exception {
    pub fn parse(report: &str) -> Self {
        let stack_frames: Vec<_> = report.lines().filter_map(Frame::parse).take(FRAMES).collect();
        let message = report.lines().filter(|line| Frame::parse(line).is_none()).collect::<Vec<_>>().join("\n");
        let r#type = message.split_once(": ").map(|(name, _)| name).filter(|name| !name.contains(' '));
        Self {
            component: stack_frames.first().map_or(Component::Hone, |frame| frame.component),
            r#type: r#type.unwrap_or("Error").to_owned(),
            message,
            stack_frames,
        }
    }
}

impl Frame {
    /// Reads `   at Type.Method(parameters) in File.cs:line 12`, where the place may be missing.
    fn parse(line: &str) -> Option<Self> {
        let (member, rest) = line.strip_prefix("   at ")?.split_once('(')?;
        let (r#type, method) = member.split_once("..").or_else(|| member.rsplit_once('.'))?;
        let place = rest.split_once(") in ").and_then(|(_, place)| place.rsplit_once(":line "));
        let owners = [
            ("Hone.", Component::Hone),
            ("Microsoft.CodeAnalysis.", Component::Roslyn),
            ("System.", Component::DotNet),
        ];
        Some(Self {
            component: owners
                .iter()
                .find(|(prefix, _)| r#type.starts_with(prefix))
                .map_or(Component::Unknown, |owner| owner.1),
            assembly: None,
            r#type: r#type.to_owned(),
            method: method.to_owned(),
            file: place.map(|(file, _)| file.to_owned()),
            line: place.and_then(|(_, line)| line.trim().parse().ok()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dotnet_report_gives_its_type_and_frames() {
        let exception = Exception::parse(
            "System.InvalidOperationException: Sequence is empty\n   at System.Linq.Enumerable.First[T](IEnumerable`1 source)\n   \
             at Hone.Worker.SymbolData..ctor(ISymbol symbol) in C:\\cache\\SymbolData.cs:line 12",
        );
        assert_eq!(
            (exception.component, exception.r#type.as_str()),
            (Component::DotNet, "System.InvalidOperationException")
        );
        assert_eq!(exception.message, "System.InvalidOperationException: Sequence is empty");
        let frame = &exception.stack_frames[1];
        assert_eq!(
            (frame.component, frame.r#type.as_str(), frame.method.as_str()),
            (Component::Hone, "Hone.Worker.SymbolData", "ctor")
        );
        assert_eq!((frame.file.as_deref(), frame.line), (Some("C:\\cache\\SymbolData.cs"), Some(12)));
    }
}
