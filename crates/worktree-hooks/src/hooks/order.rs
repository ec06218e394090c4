//! Checks that the hooks of one file can be put in dependency order.

use std::collections::HashMap;

use super::Definition;

/// A field that does not fit with the other hooks.
pub(super) struct BadLink {
    /// The hook's position in its file.
    pub hook: usize,
    pub field: &'static str,
    pub problem: String,
}

/// Finds a repeated name, an unknown dependency or a cycle.
pub(super) fn check(hooks: &[Definition]) -> Result<(), BadLink> {
    let Some(cycle) = find_cycle(&dependencies(hooks)?) else {
        return Ok(());
    };
    let names: Vec<_> = cycle.iter().map(|hook| &*hooks[*hook].name).collect();
    Err(BadLink {
        hook: cycle[0],
        field: "dependsOn",
        problem: format!("makes a cycle: {}", names.join(" -> ")),
    })
}

/// For each hook, the positions of those that it depends on.
fn dependencies(hooks: &[Definition]) -> Result<Vec<Vec<usize>>, BadLink> {
    let mut positions = HashMap::new();
    for (hook, definition) in hooks.iter().enumerate() {
        if positions.insert(&definition.name, hook).is_some() {
            return Err(BadLink {
                hook,
                field: "name",
                problem: "is already taken by another hook in this file".to_owned(),
            });
        }
    }
    let position = |hook, name| {
        positions.get(name).copied().ok_or_else(|| BadLink {
            hook,
            field: "dependsOn",
            problem: format!("names {name:?}, and no hook in this file has that name"),
        })
    };
    (hooks.iter().enumerate())
        .map(|(hook, it)| (it.depends_on.iter().map(|name| position(hook, name))).collect())
        .collect()
}

/// A path that ends where it starts.
fn find_cycle(dependencies: &[Vec<usize>]) -> Option<Vec<usize>> {
    let mut unvisited: Vec<_> = dependencies.iter().map(|list| list.iter()).collect();
    let mut on_path = vec![false; dependencies.len()];
    for start in 0..dependencies.len() {
        let mut path = vec![start];
        while let Some(&hook) = path.last() {
            on_path[hook] = true;
            match unvisited[hook].next() {
                Some(&next) if on_path[next] => {
                    let cycle = path.into_iter().skip_while(|earlier| *earlier != next);
                    return Some(cycle.chain([next]).collect());
                }
                Some(&next) => path.push(next),
                None => {
                    on_path[hook] = false;
                    path.pop();
                }
            }
        }
    }
    None
}
