use hone_plugin::index::{Accessibility, Subkind, Symbol, SymbolKind};
use hone_plugin::model::reply::{Bounded, Item, Line, SymbolRef};
use hone_plugin::model::{ErrorCode, Result, SymbolSelector};
use hone_plugin::{Context, Limit, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shapes::{Parameter, TypeInfo, distinct, parameters_of, require, signature_of, type_of};

#[derive(Default)]
pub(super) struct GetSymbolMembers;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    symbol: SymbolSelector,
    #[serde(default)]
    include_inherited: bool,
    #[serde(default)]
    include_explicit_interface: bool,
    #[serde(default)]
    members_limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    symbol: SymbolRef,
    members: Bounded<Member>,
}

#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
struct Member {
    symbol: SymbolRef,
    #[serde(skip)]
    signature: Option<String>,
}

impl Item for Member {
    fn to_lines(&self) -> Vec<Line<'_>> {
        let placed = self.symbol.location.as_ref().zip(self.signature.as_ref());
        placed.map(|(location, signature)| Line::at(location, signature)).into_iter().collect()
    }
}

impl QueryTool for GetSymbolMembers {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let (index, symbol) = (context.index(), context.resolve_symbol(&request.symbol)?);
        require(&symbol, symbol.is_type(), "a type")?;
        let mut members = index.members(&symbol)?;
        // The members of an `extension` block count as those of its class.
        for block in members.extract_if(.., |member| member.is(Subkind::Extension)).collect::<Vec<_>>() {
            members.extend(index.members(&block)?);
        }
        for (ancestor, _) in symbol.ancestors() {
            let is_contract = ancestor.is(Subkind::Interface);
            let is_base = is_contract == symbol.is(Subkind::Interface);
            if (request.include_inherited && is_base) || (request.include_explicit_interface && is_contract) {
                let is_passed_on =
                    |member: &Symbol| member.accessibility != Accessibility::Private && !member.is_named_after_type();
                members.extend(index.members(&ancestor)?.into_iter().filter(is_passed_on));
            }
        }
        let page = context.page(distinct(members), request.members_limit);
        let declarations = index.first_declarations(&page.items)?;
        let members = page.map(|member| {
            let declaration = declarations.get(&member.id);
            let owner = member.container().filter(|owner| *owner != symbol);
            let from = owner.map_or_default(|owner| format!("{} | ", owner.name));
            Member {
                symbol: member.to_ref(declaration.map(|declaration| declaration.location())),
                signature: declaration.map(|declaration| from + &signature_of(declaration)),
            }
        });
        Ok(Response { symbol: index.symbol_ref(&symbol)?, members })
    }
}

#[derive(Default)]
pub(super) struct FindOverloads;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct OverloadsRequest {
    symbol: SymbolSelector,
    #[serde(default)]
    overloads_limit: Limit<50>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Overloads {
    symbol: SymbolRef,
    overloads: Bounded<Overload>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Overload {
    display_name: String,
    kind: Option<Subkind>,
    parameters: Vec<Parameter>,
    return_type: Option<TypeInfo>,
}

impl Item for Overload {
    fn to_lines(&self) -> Vec<Line<'_>> {
        let names: Vec<_> = self.parameters.iter().map(|parameter| parameter.full.name.as_str()).collect();
        let result = self.return_type.as_ref().map_or_default(|known| format!(" -> {}", known.compact));
        vec![Line::plain(format!("{} | ({}){result}", self.display_name, names.join(", ")))]
    }
}

impl QueryTool for FindOverloads {
    type Request = OverloadsRequest;
    type Response = Overloads;

    fn run(&self, request: OverloadsRequest, context: &Context<'_>) -> Result<Overloads> {
        let (index, symbol) = (context.index(), any_overload(&request.symbol, context)?);
        let is_callable = symbol.kind == SymbolKind::Method || symbol.name == "this";
        require(&symbol, is_callable || symbol.is_type(), "a method, or a type for its constructors")?;
        let mut overloads = match symbol.container() {
            _ if symbol.is_type() => index.members(&symbol)?,
            Some(owner) if owner.is_type() => index.members(&owner)?,
            _ => vec![symbol.clone()],
        };
        overloads.retain(|member| match symbol.is_type() {
            true => member.is(Subkind::Constructor),
            false => member.kind == symbol.kind && member.metadata_name() == symbol.metadata_name(),
        });
        let mut overloads = distinct(overloads);
        overloads.sort_by_key(|overload| overload.parameters.len());
        let overloads = context.page(overloads, request.overloads_limit).map(|overload| Overload {
            display_name: overload.display.clone(),
            kind: overload.subkind,
            parameters: parameters_of(&overload),
            return_type: type_of(&overload).filter(|_| !overload.is_named_after_type()),
        });
        Ok(Overloads { symbol: index.symbol_ref(&symbol)?, overloads })
    }
}

/// The bare name of an overloaded method is ambiguous to every other tool.
fn any_overload(selector: &SymbolSelector, context: &Context<'_>) -> Result<Symbol> {
    match (context.resolve_symbol(selector), selector) {
        (Err(error), SymbolSelector::Text(name)) if error.code == ErrorCode::SymbolAmbiguous => {
            let candidates = distinct(context.index().symbols_named(name)?);
            let are_siblings = candidates.windows(2).all(|pair| pair[0].container == pair[1].container);
            candidates.into_iter().next().filter(|first| are_siblings && !first.is_type()).ok_or(error)
        }
        (resolved, _) => resolved,
    }
}
