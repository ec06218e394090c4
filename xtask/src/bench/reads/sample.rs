//! The times of one question, and the figures drawn from several.

use std::time::Duration;

use crate::bench::median_ms;

/// How our server is asked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Stdio,
    Http,
    Cold,
}

impl Way {
    pub const ALL: [Self; 3] = [Self::Stdio, Self::Http, Self::Cold];
}

/// How long each contender took over one question.
pub struct Sample {
    pub git: Duration,
    /// For each peer, unless it has no such tool, erred or was not asked.
    pub peers: Vec<Option<Duration>>,
    pub ours: Vec<(Way, Duration)>,
}

impl Sample {
    pub fn ours(&self, way: Way) -> Option<Duration> {
        let found = self.ours.iter().find(|(asked, _)| *asked == way);
        found.map(|(_, took)| *took)
    }

    pub fn rival(&self) -> Duration {
        let peers = self.peers.iter().flatten().copied();
        peers.fold(self.git, Duration::min)
    }
}

/// In milliseconds, over the samples that have the time.
pub fn median_of(samples: &[Sample], time: impl Fn(&Sample) -> Option<Duration>) -> Option<f64> {
    median_ms(samples.iter().filter_map(time).collect())
}

/// The rival's median over ours, on the questions that were put to us this way.
pub fn ratio(samples: &[Sample], way: Way) -> Option<f64> {
    let rival = median_of(samples, |sample| sample.ours(way).map(|_| sample.rival()))?;
    Some(rival / median_of(samples, |sample| sample.ours(way))?)
}

pub fn shown(figure: Option<f64>) -> String {
    figure.map_or("–".into(), |figure| format!("{figure:.2}"))
}
