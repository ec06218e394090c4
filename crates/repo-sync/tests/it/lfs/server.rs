//! The LFS batch API, with its objects in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use gitward_testkit::{GitHttp, Request, Response};
use parking_lot::Mutex;
use serde_json::{Value, json};

#[derive(Default)]
pub struct Lfs {
    pub objects: BTreeMap<String, Vec<u8>>,
    /// The id of an object to refuse.
    pub too_large: Option<String>,
    pub requests: usize,
}

/// Gives the repository at `path` on `server` an LFS service.
pub fn offer_lfs(server: &GitHttp, path: &str) -> Arc<Mutex<Lfs>> {
    let lfs = Arc::new(Mutex::new(Lfs::default()));
    let (shared, prefix) = (lfs.clone(), format!("/{path}/info/lfs/objects/"));
    let base = format!("http://{}{prefix}", server.address());
    server.route(move |request| {
        let name = request.path.strip_prefix(&prefix)?;
        Some(shared.lock().answer(request, name, &base))
    });
    lfs
}

impl Lfs {
    fn answer(&mut self, request: &Request, name: &str, base: &str) -> Response {
        self.requests += 1;
        let body = match request.method.as_str() {
            "POST" => self.batch(request, base).to_string().into_bytes(),
            "PUT" => {
                self.objects.insert(name.into(), request.body.clone());
                Vec::new()
            }
            _ => self.objects[name].clone(),
        };
        Response::new(200, "application/vnd.git-lfs+json", body)
    }

    fn batch(&self, request: &Request, base: &str) -> Value {
        let mut batch: Value = serde_json::from_slice(&request.body).unwrap();
        let operation = batch["operation"].as_str().unwrap().to_owned();
        for object in batch["objects"].as_array_mut().unwrap() {
            let oid = object["oid"].as_str().unwrap();
            let action = json!({&operation: {"href": format!("{base}{oid}")}});
            match (operation.as_str(), self.objects.contains_key(oid)) {
                ("upload", true) => {}
                ("upload", _) if self.too_large.as_deref() == Some(oid) => {
                    object["error"] = json!({"code": 422, "message": "too large"});
                }
                ("download", false) => object["error"] = json!({"code": 404, "message": "none"}),
                _ => object["actions"] = action,
            }
        }
        json!({"objects": batch["objects"]})
    }
}
