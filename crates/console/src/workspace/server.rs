//! How agents reach the workspace, and what they may do there.

use gitward_client_config::{Client, Format, snippet};
use gitward_worktree_hooks::{Connection, Permission, Route, Workspace, endpoint_url};
use maud::{Markup, html};

use super::{EndpointSwitch, parts};
use crate::ui::{self, Tone, Weight};
use crate::{Done, Fault, Fields, Language, Page, link};

pub fn page(workspace: &Workspace, switch: &EndpointSwitch) -> Result<Page, Fault> {
    let entry = workspace.client_entry(&Route::Http)?;
    let body = html! {
        (endpoint(workspace, switch)?)
        div.spread {
            h2 { "Clients" }
            div.row {
                (ui::copy_button("Copy manual config", &snippet(&entry, Format::Json)))
                (ui::copy_button("Copy as TOML", &snippet(&entry, Format::Toml)))
            }
        }
        (clients(workspace).unwrap_or_else(|fault| ui::fault(&fault)))
        h2 { "Permissions" }
        p.muted {
            "Agents can always read worktrees and report. This is consent, not a sandbox: an agent \
             with a shell of its own can run git itself."
        }
        ul.rows { @for (name, is_granted) in workspace.permissions() { (permission(workspace, name, is_granted)) } }
    };
    Ok(Page::new("Server", body))
}

fn endpoint(workspace: &Workspace, switch: &EndpointSwitch) -> Result<Markup, Fault> {
    let listening = switch.listening();
    let port = listening.map_or_else(|| workspace.port(), |it| Ok(it.port))?;
    let new_port = html! {
        h2 { "Move to another port" }
        label.field { "Port" input name="port" type="number" min="0" max="65535" required autofocus value=(port); }
        p.muted { "0 picks a free one. " (FOLLOW) }
    };
    let rotation = html! {
        h2 { "Replace the token?" }
        p { "The old one stops working at once. " (FOLLOW) }
    };
    Ok(html! {
        section.card {
            div.spread {
                div.row {
                    h2 { "Endpoint" }
                    @if listening.is_some() { (ui::badge(Tone::Good, "on")) }
                    @else { (ui::badge(Tone::Warning, "off")) }
                }
                div.row {
                    (parts::confirm("port", "Change port", Weight::Primary, new_port))
                    (parts::confirm("rotate", "Rotate token", Weight::Danger, rotation))
                    @if listening.is_some() { (ui::button("turn-off", "Turn off", Weight::Usual)) }
                    @else { (ui::button("turn-on", "Turn on", Weight::Primary)) }
                }
            }
            (ui::copyable(Language::English, &endpoint_url(port)))
        }
    })
}

const FOLLOW: &str = "The entries of connected clients follow, but a running client must be \
    restarted, and a manual config copied again.";

fn clients(workspace: &Workspace) -> Result<Markup, Fault> {
    let connections = workspace.connections()?;
    let of = |client| Vec::from_iter(connections.iter().filter(|it| it.client == client));
    Ok(html! { ul.rows { @for it in Client::ALL { (client(workspace, it, &of(it))) } } })
}

fn client(workspace: &Workspace, client: Client, entries: &[&Connection]) -> Markup {
    let problem = entries.iter().find_map(|entry| entry.problem());
    let to = |action| link(action, [("client", client.name())]);
    html! {
        li id=(client) {
            div {
                div.row {
                    span.title { (client.title()) }
                    @match (&problem, entries.first()) {
                        (Some(_), _) => (ui::badge(Tone::Warning, "needs reconnecting")),
                        (None, Some(_)) => (ui::badge(Tone::Good, "connected")),
                        (None, None) => (ui::badge(Tone::Plain, "not connected")),
                    }
                }
                @if let Some(problem) = &problem {
                    p.muted { (problem) }
                } @else if let [first, others @ ..] = entries {
                    p.muted {
                        (parts::path(workspace, &first.file))
                        @if !others.is_empty() { " and " (parts::counted(others.len(), "more file")) }
                        @if first.route != Route::Http { " · over stdio" }
                    }
                }
            }
            div.row {
                @if entries.is_empty() { (ui::button(&to("connect"), "Connect", Weight::Usual)) }
                @if problem.is_some() { (ui::button(&to("connect"), "Reconnect", Weight::Primary)) }
                @if !entries.is_empty() { (ui::button(&to("disconnect"), "Disconnect", Weight::Usual)) }
            }
        }
    }
}

fn permission(workspace: &Workspace, permission: Permission, is_granted: bool) -> Markup {
    let to = |action| link(action, [("name", permission.name())]);
    let question = html! {
        h2 { "Permit " (permission) "?" }
        p { "In " span.mono { (workspace.path().display()) } ", this lets agents " (permission.grants()) "." }
    };
    html! {
        li id=(permission) {
            div {
                div.row {
                    span.title { (permission) }
                    @if is_granted { (ui::badge(Tone::Good, "permitted")) }
                    @else { (ui::badge(Tone::Plain, "off")) }
                }
                p.muted { "Lets agents " (permission.grants()) "." }
            }
            div {
                @if workspace.is_permitted_for_this_run(permission) {
                    span.muted { "By " code { "--permit" } ", until this server stops" }
                } @else if is_granted {
                    (ui::button(&to("revoke"), "Revoke", Weight::Usual))
                } @else {
                    (parts::confirm(&to("permit"), "Permit", Weight::Primary, question))
                }
            }
        }
    }
}

/// `notice`, with a warning for each entry that could not follow a new port or token.
fn followed(workspace: &Workspace, notice: String) -> Result<Done, Fault> {
    let connections = workspace.connections()?;
    Ok(Done::new(notice).but(connections.iter().filter_map(Connection::problem)))
}

pub fn turn_on(workspace: &Workspace, switch: &EndpointSwitch) -> Result<Done, Fault> {
    let listening = switch.turn_on()?;
    let done = followed(workspace, format!("Listening on port {}.", listening.port))?;
    Ok(done.but((listening.instead_of).map(|usual| format!("Port {usual} is taken."))))
}

pub fn turn_off(switch: &EndpointSwitch) -> Done {
    switch.turn_off();
    Done::new("The endpoint is off.")
}

pub fn set_port(
    workspace: &Workspace,
    switch: &EndpointSwitch,
    fields: &Fields,
) -> Result<Done, Fault> {
    let port = (switch.set_port(fields.parse("port")?))
        .map_err(|error| Fault::new(error.to_string(), "Choose another port."))?;
    followed(workspace, format!("The port is now {port}."))
}

pub fn rotate(workspace: &Workspace) -> Result<Done, Fault> {
    workspace.rotate_token()?;
    followed(workspace, "The token has been replaced.".to_owned())
}

pub fn connect(workspace: &Workspace, fields: &Fields) -> Result<Done, Fault> {
    let client: Client = fields.parse("client")?;
    // Reconnecting keeps the way in that the person chose.
    let earlier = (workspace.connections()?.into_iter()).find(|entry| entry.client == client);
    let route = match earlier.map(|entry| entry.route) {
        Some(Route::Stdio(_)) => Route::Stdio(std::env::current_exe().map_err(crate::Error::Io)?),
        _ => Route::Http,
    };
    let connected = workspace.connect(client, route)?;
    Ok(Done::new(format!("Connected {}.", client.title())).but(connected.notes))
}

pub fn disconnect(workspace: &Workspace, fields: &Fields) -> Result<Done, Fault> {
    let client: Client = fields.parse("client")?;
    let notes = workspace.disconnect(client)?.notes;
    Ok(Done::new(format!("Disconnected {}.", client.title())).but(notes))
}

pub fn permit(workspace: &Workspace, fields: &Fields) -> Result<Done, Fault> {
    let permission: Permission = fields.parse("name")?;
    workspace.permit(permission)?;
    Ok(Done::new(format!("Permitted {permission}.")))
}

pub fn revoke(workspace: &Workspace, fields: &Fields) -> Result<Done, Fault> {
    let permission: Permission = fields.parse("name")?;
    workspace.revoke(permission)?;
    Ok(Done::new(format!("Revoked {permission}.")))
}
