//! Changing the local hook file, with its comments, layout and unknown keys kept.

use gitward_host::{Access, write_atomic};
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::definition::{LONGEST_TIMEOUT, VERSION};
use super::error::Fault;
use super::trust::fingerprint;
use super::{Definition, ExecutionTarget, HookError, Scope, Shell, Source, Trigger, file, parse};
use crate::{Error, Result, Workspace};

/// Which local hook to change, and how.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct UpdateHookRequest {
    /// `local:<name>`.
    pub id: String,
    /// The fields to set.
    #[serde(flatten)]
    pub changes: HookChanges,
}

/// New values for fields of a [`Definition`]. Those left out stay as they are.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "`Definition` describes each field")]
pub struct HookChanges {
    pub name: Option<String>,
    pub trigger: Option<Trigger>,
    pub script: Option<String>,
    pub execution_target: Option<ExecutionTarget>,
    pub shell: Option<Shell>,
    pub enabled: Option<bool>,
    pub critical: Option<bool>,
    #[schemars(range(min = 1, max = LONGEST_TIMEOUT))]
    pub timeout_seconds: Option<u32>,
    pub depends_on: Option<Vec<String>>,
    pub switch_once_per_session: Option<bool>,
    pub switch_run_on_create: Option<bool>,
    pub switch_run_on_delete: Option<bool>,
    pub scope: Option<Scope>,
    pub keep_open_on_completion: Option<bool>,
}

/// Which local hook to delete.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct DeleteHookRequest {
    /// `local:<name>`.
    pub id: String,
}

/// Which local hook to turn on or off.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ToggleHookRequest {
    /// `local:<name>`.
    pub id: String,
    /// Whether it should run.
    pub enabled: bool,
}

/// A new local hook.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CreatedHook {
    /// Its name.
    pub created: String,
    /// Its id.
    pub id: String,
}

/// A changed local hook.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct UpdatedHook {
    /// Its id, which is new if it was renamed.
    pub updated: String,
}

/// A local hook that is gone.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DeletedHook {
    /// The id that it had.
    pub deleted: String,
}

/// A local hook that was turned on or off.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ToggledHook {
    /// Its id.
    pub id: String,
    /// Whether it now runs.
    pub enabled: bool,
}

impl Workspace {
    /// Adds a local hook, which is trusted by this act.
    pub fn create_local_hook(&self, definition: &Definition) -> Result<CreatedHook> {
        self.edit_local_hooks(|draft| {
            draft.add(definition);
            Ok(())
        })?;
        Ok(CreatedHook {
            created: definition.name.clone(),
            id: Source::Local.id(&definition.name),
        })
    }

    /// Sets fields of a local hook. It becomes trusted if `script` is among them, and otherwise
    /// stays as trusted as it was. A new name is carried into the `dependsOn` of the others.
    pub fn update_local_hook(&self, request: &UpdateHookRequest) -> Result<UpdatedHook> {
        let UpdateHookRequest { id, changes } = request;
        self.edit_local_hooks(|draft| draft.update(id, changes))?;
        let renamed = changes.name.as_deref().map(|name| Source::Local.id(name));
        Ok(UpdatedHook {
            updated: renamed.unwrap_or_else(|| id.clone()),
        })
    }

    /// Gives a local hook a whole new definition, which is trusted by this act, provided that it
    /// still has this [`fingerprint`](super::Hook::fingerprint).
    pub fn replace_local_hook(&self, id: &str, fingerprint: &str, new: &Definition) -> Result<()> {
        self.edit_local_hooks(|draft| draft.replace(id, fingerprint, new))
    }

    /// Deletes a local hook, and takes it out of the `dependsOn` of the others.
    pub fn delete_local_hook(&self, request: &DeleteHookRequest) -> Result<DeletedHook> {
        self.edit_local_hooks(|draft| draft.delete(&request.id))?;
        Ok(DeletedHook {
            deleted: request.id.clone(),
        })
    }

    /// Turns a local hook on or off. It stays as trusted as it was.
    pub fn toggle_local_hook(&self, request: &ToggleHookRequest) -> Result<ToggledHook> {
        let changes = HookChanges {
            enabled: Some(request.enabled),
            ..HookChanges::default()
        };
        self.edit_local_hooks(|draft| draft.update(&request.id, &changes))?;
        Ok(ToggledHook {
            id: request.id.clone(),
            enabled: request.enabled,
        })
    }

    fn edit_local_hooks(
        &self,
        edit: impl FnOnce(&mut Draft) -> Result<(), HookError>,
    ) -> Result<()> {
        let source = Source::Local;
        let _lock = self.lock_hooks()?;
        let old_text = file::read(self.path(), source)?;
        let broken = |fault: Fault| fault.in_file(source);
        let before = parse::parse(&old_text).map_err(broken)?.definitions;
        let is_trusted = |definition: &Definition| self.is_trusted(source, definition);
        let mut draft = Draft::open(&old_text, &before, is_trusted).map_err(broken)?;
        edit(&mut draft)?;
        let (text, after) = (draft.finish()).map_err(|fault| HookError::Invalid(fault.problem))?;

        // New trust comes before the file and old trust goes after it, so a crash loses neither.
        for (definition, entry) in after.iter().zip(&draft.entries) {
            if entry.trusted != is_trusted(definition) {
                self.set_trust(source, definition, entry.trusted)?;
            }
        }
        self.own_folder()?;
        let path = self.path().join(source.file());
        write_atomic(&path, text.as_bytes(), Access::Unchanged).map_err(Error::writing(&path))?;
        for gone in before.iter().filter(|old| !after.contains(old)) {
            self.set_trust(source, gone, false)?;
        }
        Ok(())
    }
}

/// The local file, part of the way through an edit.
struct Draft {
    root: CstRootNode,
    list: CstArray,
    /// One for each item of `list`.
    entries: Vec<Entry>,
}

struct Entry {
    /// As it was before the edit.
    definition: Definition,
    object: CstObject,
    /// Whether it is to be trusted after the edit.
    trusted: bool,
}

impl Draft {
    fn open(
        text: &str,
        definitions: &[Definition],
        is_trusted: impl Fn(&Definition) -> bool,
    ) -> Result<Self, Fault> {
        let root = CstRootNode::parse(text, &parse::syntax())
            .map_err(|error| Fault::whole(error.to_string()))?;
        let top = root.object_value_or_set();
        if top.get("version").is_none() {
            top.insert(0, "version", VERSION.into());
        }
        let list = top.array_value_or_set("hooks");
        let objects = (list.elements().into_iter()).filter_map(|item| item.as_object());
        let entries = objects.zip(definitions).map(|(object, definition)| Entry {
            definition: definition.clone(),
            object,
            trusted: is_trusted(definition),
        });
        Ok(Self {
            entries: entries.collect(),
            root,
            list,
        })
    }

    /// Writes the required fields, and those that differ from their defaults.
    fn add(&mut self, definition: &Definition) {
        let defaults = json!(Definition::new("", definition.trigger, ""));
        let mut fields = json!(definition);
        if let Some(fields) = fields.as_object_mut() {
            let required = ["name", "trigger", "script"];
            fields.retain(|key, value| required.contains(&key.as_str()) || defaults[key] != *value);
        }
        let object = self.list.append(input(&fields)).as_object();
        self.entries.extend(object.map(|object| Entry {
            definition: definition.clone(),
            object,
            trusted: true,
        }));
    }

    fn update(&mut self, id: &str, changes: &HookChanges) -> Result<(), HookError> {
        let position = self.position(id)?;
        self.entries[position].trusted |= changes.script.is_some();
        self.set(position, &json!(changes), |_, value| !value.is_null());
        Ok(())
    }

    fn replace(&mut self, id: &str, shown: &str, new: &Definition) -> Result<(), HookError> {
        let position = self.position(id)?;
        let entry = &mut self.entries[position];
        if fingerprint(Source::Local, &entry.definition) != shown {
            return Err(HookError::Changed(id.to_owned()));
        }
        entry.trusted = true;
        let old = json!(entry.definition);
        self.set(position, &json!(new), |key, value| old[key] != *value);
        Ok(())
    }

    fn set(&self, position: usize, fields: &Value, is_wanted: impl Fn(&str, &Value) -> bool) {
        let entry = &self.entries[position];
        let all = fields.as_object().into_iter().flatten();
        for (key, value) in all.filter(|(key, value)| is_wanted(key, value)) {
            match entry.object.get(key) {
                Some(field) => field.set_value(input(value)),
                None => drop(entry.object.append(key, input(value))),
            }
        }
        if let Some(name) = fields["name"].as_str() {
            self.redirect(&entry.definition.name, Some(name));
        }
    }

    fn delete(&mut self, id: &str) -> Result<(), HookError> {
        let entry = self.entries.remove(self.position(id)?);
        entry.object.remove();
        self.redirect(&entry.definition.name, None);
        Ok(())
    }

    /// Replaces `old` in every `dependsOn`, or removes it.
    fn redirect(&self, old: &str, new: Option<&str>) {
        let mentions = (self.entries.iter())
            .filter_map(|entry| entry.object.array_value("dependsOn"))
            .flat_map(|names| names.elements())
            .filter_map(|name| name.as_string_lit())
            .filter(|name| name.decoded_value().is_ok_and(|name| name == old));
        for mention in mentions {
            match new {
                Some(new) => drop(mention.replace_with(new.into())),
                None => mention.remove(),
            }
        }
    }

    fn position(&self, id: &str) -> Result<usize, HookError> {
        if Source::of_id(id) == Some(Source::Repo) {
            return Err(HookError::ReadOnly(id.to_owned()));
        }
        (self.entries.iter())
            .position(|entry| Source::Local.id(&entry.definition.name) == id)
            .ok_or_else(|| HookError::Unknown(id.to_owned()))
    }

    /// The new text and what it reads back as, so that no edit can leave the file broken.
    fn finish(&self) -> Result<(String, Vec<Definition>), Fault> {
        let text = self.root.to_string();
        if text.len() as u64 > file::LARGEST_FILE {
            return Err(file::too_large());
        }
        let definitions = parse::parse(&text)?.definitions;
        Ok((text, definitions))
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, it)| (key.clone(), input(it)));
            CstInputValue::Object(fields.collect())
        }
    }
}
