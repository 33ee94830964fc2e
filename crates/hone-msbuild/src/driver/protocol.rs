//! What the driver is asked about a project, and what it answers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub type PropertyMap = BTreeMap<&'static str, String>;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Request<'a> {
    pub path: &'a Path,
    /// Escaped.
    pub globals: PropertyMap,
    /// Escaped, and set between evaluation and build.
    pub overrides: PropertyMap,
    pub ignore_missing_imports: bool,
    pub build: bool,
    pub targets: &'static str,
    /// The evaluated properties to report.
    pub properties: &'static [&'static str],
    /// The item types to report, with their metadata.
    pub items: BTreeMap<&'static str, &'static str>,
}

/// Declares a struct of MSBuild values together with the list of their names.
macro_rules! reported {
    ($name:ident, $list:ident: $($field:ident = $key:literal,)*) => {
        pub const $list: &[&str] = &[$($key),*];

        #[derive(Default, Deserialize)]
        #[serde(default)]
        pub struct $name {
            $(#[serde(rename = $key)] pub $field: String,)*
        }
    };
}

reported! { Properties, PROPERTIES:
    assembly_name = "AssemblyName",
    root_namespace = "RootNamespace",
    target_framework = "TargetFramework",
    target_frameworks = "TargetFrameworks",
    framework_identifier = "TargetFrameworkIdentifier",
    framework_version = "TargetFrameworkVersion",
    platform_identifier = "TargetPlatformIdentifier",
    platform_version = "TargetPlatformVersion",
    target_path = "TargetPath",
    uses_sdk = "UsingMicrosoftNETSdk",
    disables_transitive_references = "DisableTransitiveProjectReferences",
    enables_default_items = "EnableDefaultItems",
    enables_default_compile_items = "EnableDefaultCompileItems",
    default_excludes = "DefaultItemExcludes",
    default_excludes_in_project = "DefaultExcludesInProjectFolder",
    base_output_path = "BaseOutputPath",
    output_path = "OutputPath",
    base_intermediate_path = "BaseIntermediateOutputPath",
    extensions_path = "MSBuildProjectExtensionsPath",
    assets_file = "ProjectAssetsFile",
    package_folders = "NuGetPackageFolders",
    ruleset = "CodeAnalysisRuleSet",
    key_file = "AssemblyOriginatorKeyFile",
    runtime_identifier = "RuntimeIdentifier",
}

const ASSEMBLY_METADATA: &str = "Aliases;EmbedInteropTypes;FrameworkReferenceName";

pub const ITEMS: [(&str, &str); 23] = [
    ("CscCommandLineArgs", ""),
    ("Compile", ""),
    ("AdditionalFiles", ""),
    ("EditorConfigFiles", ""),
    ("ReferencePathWithRefAssemblies", ASSEMBLY_METADATA),
    ("Analyzer", ""),
    ("TargetPathWithTargetPlatformMoniker", ""),
    ("Reference", "HintPath"),
    ("FrameworkReference", "PrivateAssets"),
    ("PackageReference", "PrivateAssets;IsImplicitlyDefined;Version;VersionOverride"),
    ("PackageVersion", "Version"),
    (
        "ProjectReference",
        "PrivateAssets;ExcludeAssets;Aliases;ReferenceOutputAssembly;OutputItemType;SetTargetFramework",
    ),
    ("CompilerVisibleItemMetadata", ""),
    ("MissingWorkloadPack", ""),
    ("HoneMissingSdk", ""),
    ("HoneSdkInput", ""),
    ("Page", ""),
    ("ApplicationDefinition", ""),
    ("MauiXaml", ""),
    ("AvaloniaXaml", ""),
    ("EmbeddedResource", ""),
    ("Protobuf", ""),
    ("Antlr4", ""),
];

/// The item types from whose files targets are known to generate sources.
pub const GENERATING_ITEMS: [&str; 7] =
    ["Page", "ApplicationDefinition", "MauiXaml", "AvaloniaXaml", "EmbeddedResource", "Protobuf", "Antlr4"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Item {
    pub include: String,
    pub aliases: String,
    pub embed_interop_types: String,
    pub framework_reference_name: String,
    pub hint_path: String,
    pub private_assets: String,
    pub exclude_assets: String,
    pub is_implicitly_defined: String,
    pub version: String,
    pub version_override: String,
    pub reference_output_assembly: String,
    pub output_item_type: String,
    pub set_target_framework: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Report {
    pub started_ms: u64,
    /// Empty if the evaluation failed.
    pub properties: Properties,
    /// The project file and its imports, less those of the SDK's own directory. Empty if the evaluation failed.
    pub imports: Vec<PathBuf>,
    /// The imports that a failed evaluation read or missed.
    pub attempted_imports: Vec<String>,
    /// The item elements of the imports, whatever their conditions.
    pub item_elements: Vec<ItemElement>,
    pub(super) items: BTreeMap<String, Vec<Item>>,
    /// What the evaluation found at each path that it asked about.
    pub probes: BTreeMap<String, Found>,
    /// The names of the files, and of the subdirectories, of each directory that a glob read.
    pub files: BTreeMap<String, Vec<String>>,
    pub directories: BTreeMap<String, Vec<String>>,
    pub messages: Vec<Message>,
}

impl Report {
    pub fn items(&self, item_type: &str) -> &[Item] {
        self.items.get(item_type).map_or(&[], Vec::as_slice)
    }

    pub fn is_evaluated(&self) -> bool {
        !self.imports.is_empty()
    }

    pub fn is_compiled(&self) -> bool {
        !self.items("CscCommandLineArgs").is_empty()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ItemElement {
    pub item_type: String,
    /// `Include`, `Exclude` and `Remove`, joined by `;` and expanded where that is possible.
    pub paths: String,
}

impl ItemElement {
    /// False for the item types that take in any file, and only to copy or embed it.
    pub fn can_reach_the_compiler(&self) -> bool {
        let is_payload =
            ["None", "Content", "EmbeddedResource", "Resource", "Folder"].contains(&self.item_type.as_str());
        !is_payload && !self.item_type.starts_with('_')
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Found {
    File,
    Directory,
    Missing,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub is_error: bool,
    pub code: String,
    pub file: String,
    pub text: String,
}

pub fn is_true(value: &str) -> bool {
    value.eq_ignore_ascii_case("true")
}

/// The entries of a `;` list.
pub fn split_list(value: &str) -> impl Iterator<Item = &str> {
    value.split(';').map(str::trim).filter(|entry| !entry.is_empty())
}
