//! The edge between JSON and a tool's typed request: what is accepted, and what is advertised.
//!
//! Both directions read the tool's full schema, whose subschemas must be inlined.

mod normalize;
mod publish;
mod shape;
#[cfg(test)]
mod tests;

pub use normalize::normalize;
pub use publish::publish;
