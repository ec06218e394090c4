//! How much heap one server holds as it answers about many repositories.

use anyhow::{Context, Result, ensure};
use gitward_testkit::oracle::Draw;
use gitward_testkit::{McpClient, Opening, Sandbox, TestRepo};

use super::{status_kibibytes, wait_until_idle};
use crate::subject::Subject;

const COPIES: usize = 50;
/// The default budget of the caches, and 64 MiB.
const BOUND_MIB: f64 = 192.0;

pub fn run(subject: &Subject) -> Result<()> {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(subject.server()?.path());
    command.arg("--allow").arg(sandbox.root());
    let originals = subject.repo.iter().map(|path| path.canonicalize());
    let originals = originals.collect::<Result<Vec<_>, _>>()?;
    // The copies borrow their objects, and the server reads only where it is allowed to.
    command.args(&originals);
    let client = McpClient::stdio(command, Opening::Handshake);
    let heap = || status_kibibytes(client.process_id(), "RssAnon").map(|size| size / 1024.0);

    let (mut answers, mut highest) = (0, 0.0_f64);
    for (number, original) in originals.iter().cycle().take(COPIES).enumerate() {
        let copy = TestRepo::at(&sandbox, sandbox.root().join(number.to_string()));
        let (from, to) = (original.to_string_lossy(), copy.path().to_string_lossy());
        TestRepo::at(&sandbox, original).git(&["clone", "--quiet", "--shared", &from, &to]);
        let mut draw = Draw::new(&copy, subject.seed + number as u64);
        for kind in subject.kinds() {
            let answer = (draw.question(kind)).map(|question| question.ask(&client, copy.path()));
            answers += usize::from(matches!(answer, Some(Ok(_))));
            highest = highest.max(heap().context("only Linux tells a process's heap")?);
        }
    }
    wait_until_idle(client.process_id());
    let last = heap().context("the server has ended")?;
    println!(
        "Anonymous resident memory over {answers} answers about {COPIES} repositories: \
         at most {highest:.0} MiB after any, and {last:.0} MiB at the end."
    );
    ensure!(
        highest.max(last) <= BOUND_MIB,
        "that is over the bound of {BOUND_MIB} MiB"
    );
    Ok(())
}
