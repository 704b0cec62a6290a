//! Gets tool calls wrong on purpose, and checks after each that the connection lives on.
//!
//! Only reads and creates are misused. What a server does with a malformed update or delete cannot be known.

use std::rc::Rc;

use serde_json::{Value, json};

use crate::drive::Session;
use crate::drive::act::Source;
use crate::drive::mcp::{Arguments, is_reference};
use crate::drive::mcp::{Connection, telling_read};
use crate::formats::mcp::naming::Action;
use crate::formats::mcp::tool::Tool;
use crate::formats::schema::{Field, Kind, Schema, Shape};
use crate::trace::{Purpose, Stop, ToolFault};
use crate::wire::random;

/// How many tools get each kind of bad input.
const TOOLS_PER_FAULT: usize = 2;

struct Misuse {
    tool: Tool,
    arguments: Value,
    fault: ToolFault,
    field: Option<String>,
}

pub(crate) async fn provoke(session: &Session) -> Result<(), Stop> {
    for misuse in plan(session, &*Connection::of(session).await?) {
        let connection = Connection::of(session).await?;
        commit(session, &connection, misuse).await?;
    }
    Ok(())
}

fn plan(session: &Session, connection: &Connection) -> Vec<Misuse> {
    let arguments = super::planner::own_arguments(session);
    let mut reads: Vec<_> = connection
        .tools
        .iter()
        .filter(|tool| connection.reading(session, tool, Purpose::Read).is_some())
        .collect();
    // What has worked before shows that the fault alone is to blame.
    reads.sort_by_key(|tool| connection.control_for(tool).is_none());
    let planner = super::planner(connection, session);
    // A create that has worked, with whatever its repairs added.
    let sound_create = |tool: &Tool| planner.another_body(tool.name());
    let makers = connection
        .tools
        .iter()
        .filter(|tool| connection.control_for(tool).is_some() && sound_create(tool).is_some());

    let with_unknown_ids = |tool: &Tool| arguments.build(tool, &unknown_id);
    let sound = |tool: &Tool| {
        sound_create(tool).or_else(|| arguments.for_read(tool)).or_else(|| with_unknown_ids(tool))
    };
    let mut plan = Vec::new();
    for spoil in [wrong_type, missing_field] {
        let tools = reads.iter().copied().chain(makers.clone());
        plan.extend(tools.filter_map(|tool| spoil(tool, sound(tool)?)).take(TOOLS_PER_FAULT));
    }
    let mut by_emptiness = reads.clone();
    by_emptiness.sort_by_key(|tool| !tool.parameters().is_empty());
    plan.extend(
        by_emptiness
            .iter()
            .filter_map(|tool| extra_field(tool, arguments.for_read(tool)?))
            .take(TOOLS_PER_FAULT),
    );

    let takes_an_id =
        |tool: &&&Tool| tool.naming().is(&[Action::Get]) && Arguments::new(session).for_read(tool).is_none();
    let unknown = reads.iter().find(takes_an_id).and_then(|tool| Some((tool, with_unknown_ids(tool)?)));
    plan.extend(unknown.map(|(tool, arguments)| Misuse::new(tool, arguments, ToolFault::UnknownId)));

    let no_such_tool = Tool(json!({"name": format!("roadtest_no_such_tool_{}", random::hex::<3>())}));
    plan.push(Misuse::new(&no_such_tool, json!({}), ToolFault::UnknownTool));

    let guarded = connection.guarded.borrow().clone();
    let needing = guarded.or_else(|| {
        connection.client.credential()?;
        let (tool, arguments) = telling_read(session, &connection.tools)?;
        Some((tool.clone(), arguments))
    });
    plan.extend(needing.map(|(tool, arguments)| Misuse::new(&tool, arguments, ToolFault::NoCredential)));
    plan
}

async fn commit(session: &Session, connection: &Rc<Connection>, misuse: Misuse) -> Result<(), Stop> {
    let Misuse { tool, arguments, fault, field } = misuse;
    let (gate, purpose) = (&session.gate, Purpose::McpFault { fault, field });
    let read = connection.reading(session, &tool, purpose.clone());
    let is_read = read.is_some() || fault == ToolFault::UnknownTool;
    let mut call = read.unwrap_or_else(|| connection.client.call(purpose));
    call.why.control = connection.control_for(&tool);
    if fault == ToolFault::NoCredential {
        call = call.credential(None);
    }
    let seq = if is_read {
        connection.client.call_tool(gate, call, &tool, &arguments).await?.seq
    } else {
        // A lax server may make the thing all the same.
        let (planner, call) =
            (super::planner(connection, session), call.operation(tool.name()).json(&arguments));
        match planner.executor().create(&planner.written_order(&call, Source::Written), call).await {
            Ok(creation) => creation.answer.seq,
            // The executor makes no more of this kind.
            Err(_) => return Ok(()),
        }
    };
    let alive = connection
        .client
        .list_page(gate, connection.client.call(Purpose::McpAlive).control(seq), None)
        .await?;
    if !alive.worked() {
        connection.reopen(session).await?;
    }
    Ok(())
}

impl Misuse {
    fn new(tool: &Tool, arguments: Value, fault: ToolFault) -> Self {
        Self { tool: tool.clone(), arguments, fault, field: None }
    }

    fn on(self, field: &str) -> Option<Self> {
        Some(Self { field: Some(field.to_owned()), ..self })
    }
}

/// The object that holds a tool's fields, with its shape: the arguments, or the one object that they wrap.
fn fields_of<'a>(schema: &'a Schema, arguments: &'a mut Value) -> (Shape<'a>, &'a mut Value) {
    let shape = schema.shape();
    match shape.properties().collect::<Vec<_>>().as_slice() {
        [(name, inner)] if arguments[name].is_object() && !inner.property_names().is_empty() => {
            (inner.clone(), &mut arguments[name])
        }
        _ => (shape.clone(), arguments),
    }
}

/// An object where a scalar belongs, which no server can coerce.
fn wrong_type(tool: &Tool, mut arguments: Value) -> Option<Misuse> {
    let (wrong, schema) = (json!({"wrong": true}), Schema::new(tool.input_schema().clone()));
    let (shape, fields) = fields_of(&schema, &mut arguments);
    let refusing =
        shape.properties().filter(|(_, it)| it.keyword("x-mcp-header").is_none() && !it.accepts(&wrong));
    let name = refusing.min_by_key(|(name, _)| !shape.required().contains(name))?.0.to_owned();
    fields[&name] = wrong;
    Misuse::new(tool, arguments, ToolFault::WrongType).on(&name)
}

fn missing_field(tool: &Tool, mut arguments: Value) -> Option<Misuse> {
    let schema = Schema::new(tool.input_schema().clone());
    let (shape, fields) = fields_of(&schema, &mut arguments);
    let is_needed = |name: &&str| shape.property(name).is_some_and(|it| it.keyword("default").is_none());
    let name = shape.required().into_iter().find(is_needed)?.to_owned();
    fields.as_object_mut()?.shift_remove(&name);
    Misuse::new(tool, arguments, ToolFault::MissingField).on(&name)
}

fn extra_field(tool: &Tool, mut arguments: Value) -> Option<Misuse> {
    const EXTRA: &str = "roadtest_extra";
    let must_refuse = tool.parameters().is_empty() || tool.input_schema()["additionalProperties"] == false;
    arguments[EXTRA] = true.into();
    if !must_refuse {
        return None;
    }
    Misuse::new(tool, arguments, ToolFault::ExtraField).on(EXTRA)
}

/// A value of the right form that names nothing.
fn unknown_id(field: &Field) -> Option<Value> {
    if !(field.required && is_reference(field)) {
        return None;
    }
    let candidates = match field.shape.kind() {
        Some(Kind::Integer | Kind::Number) => vec![json!(2_000_000_011)],
        _ => {
            vec![format!("roadtest{}", random::hex::<8>()).into(), random::uuid().into(), json!("2000000011")]
        }
    };
    candidates.into_iter().find(|value| field.shape.accepts(value))
}
