//! Puts the same questions to every contender.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use gitward_testkit::McpClient;
use gitward_testkit::oracle::{Draw, Kind, Question};

use super::branches::ManyBranches;
use super::peers::{LivePeer, Peer};
use super::sample::{Sample, Way};
use crate::bench::{Options, Running, wait_until_idle};
use crate::subject::{Server, serve_http};

/// The programs that take part, besides git.
pub struct Contenders {
    pub server: Server,
    http_server: Option<PathBuf>,
    pub peers: Vec<Peer>,
}

impl Contenders {
    pub fn gather(options: &Options) -> Result<Self> {
        Ok(Self {
            server: options.subject.server()?,
            http_server: options
                .subject
                .http_server(options.http_server.as_deref())?,
            peers: Peer::install_all(),
        })
    }
}

/// How much to ask about one kind of question.
#[derive(Clone, Copy)]
pub struct Effort {
    pub samples: usize,
    /// How many of them go to a new process too.
    pub cold_samples: usize,
    /// A peer is asked no more once it has lost to git this often.
    pub peer_losses: usize,
}

impl Effort {
    pub fn full(samples: usize) -> Self {
        Self {
            samples,
            cold_samples: samples,
            peer_losses: samples,
        }
    }
}

/// One of our servers that stays up.
struct Live {
    way: Way,
    client: McpClient,
    process_id: u32,
    /// How long it has worked unasked.
    warming: Duration,
}

/// The live contenders on one repository.
pub struct Contest<'a> {
    server: &'a Server,
    draw: &'a mut Draw,
    live: Vec<Live>,
    peers: Vec<LivePeer>,
    _http_process: Option<Running>,
    /// How many of our answers were not git's.
    pub differences: usize,
}

impl<'a> Contest<'a> {
    pub fn open(contenders: &'a Contenders, draw: &'a mut Draw) -> Result<Self> {
        let repo = draw.repo();
        let stdio = contenders.server.start(repo);
        let mut live = vec![(Way::Stdio, stdio.process_id(), stdio)];
        let mut http_process = None;
        if let Some(binary) = &contenders.http_server {
            let (process, client) = serve_http(binary, repo)?;
            live.push((Way::Http, process.0.id(), client));
            http_process = Some(process);
        }
        let live = live.into_iter().map(|(way, process_id, client)| Live {
            way,
            client,
            process_id,
            warming: Duration::ZERO,
        });
        Ok(Self {
            server: &contenders.server,
            live: live.collect(),
            peers: (contenders.peers.iter().map(|peer| peer.start(repo))).collect(),
            _http_process: http_process,
            draw,
            differences: 0,
        })
    }

    /// Times new questions, after one more that only wakes the live servers.
    pub fn time(&mut self, kind: &Kind, effort: Effort) -> Result<Vec<Sample>> {
        self.draw.start(kind);
        let crowd = (kind.name == "branches").then(|| ManyBranches::add(self.draw.repo()));
        let crowd = crowd.transpose()?;
        let (mut heard, mut samples) = (HashSet::new(), Vec::<Sample>::new());
        for turn in 0..=effort.samples {
            let Some(question) = self.draw.new_question(kind, &mut heard) else {
                continue;
            };
            let is_cold_too = (1..=effort.cold_samples).contains(&turn);
            let Some(mut sample) = self.ask_us_and_git(&question, is_cold_too) else {
                continue;
            };
            for (index, peer) in self.peers.iter().enumerate() {
                let lost = |past: &&Sample| past.peers[index].is_some_and(|took| took > past.git);
                let may_win = samples.iter().filter(lost).count() < effort.peer_losses;
                let took = may_win.then(|| peer.time(&question, self.draw.repo()));
                sample.peers.push(took.flatten());
            }
            samples.extend((turn > 0).then_some(sample));
        }
        crowd.map(ManyBranches::remove).transpose()?;
        Ok(samples)
    }

    /// `None` if git has no answer, or ours is another. We go first, since git refreshes the index.
    fn ask_us_and_git(&mut self, question: &Question, is_cold_too: bool) -> Option<Sample> {
        let repo = self.draw.repo();
        let (mut ours, mut answers) = (Vec::new(), Vec::new());
        let mut ask = |way, client: &McpClient| {
            let before = client.waited();
            answers.push(question.ask(client, repo.path()));
            ours.push((way, client.waited() - before));
        };
        for live in &mut self.live {
            ask(live.way, &live.client);
            live.warming += wait_until_idle(live.process_id);
        }
        if is_cold_too {
            let fresh = self.server.start(repo);
            fresh.tools();
            ask(Way::Cold, &fresh);
        }
        let git = question.ask_git(repo)?;
        let checks = (answers.into_iter()).map(|answer| question.check(answer, &git));
        let differences: Vec<_> = checks.filter_map(Result::err).collect();
        self.differences += differences.len();
        if let Some(first) = differences.first() {
            eprintln!("An answer differs from git's:\n{first}");
        }
        (differences.is_empty() && git.expected.is_ok()).then(|| Sample {
            git: git.took,
            peers: Vec::new(),
            ours,
        })
    }

    /// A sentence on how long the stdio server has warmed itself.
    pub fn warming(&self) -> String {
        match self.live.first().filter(|_| cfg!(target_os = "linux")) {
            Some(live) => format!("The live server warmed itself for {:.1?}.", live.warming),
            None => "Self-warming is waited for only on Linux.".into(),
        }
    }
}
