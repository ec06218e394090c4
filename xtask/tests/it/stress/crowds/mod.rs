//! 64 clients read two repositories, in which plain git commits, rebases and repacks all the while.

mod checkout;
mod site;
mod timeline;
mod views;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use gitward_testkit::{Usage, effort};

use self::site::Site;
use self::views::VIEWS;

const CLIENTS: u64 = 64;
const SAMPLES: u32 = 40;

/// How often each thing happened, and the first example of each fault.
#[derive(Default)]
struct Tally {
    counts: Mutex<BTreeMap<String, usize>>,
    faults: Mutex<BTreeMap<String, String>>,
}

impl Tally {
    fn count(&self, what: &str) {
        *self.counts.lock().unwrap().entry(what.into()).or_default() += 1;
    }

    fn fault(&self, kind: String, example: String) {
        self.count(&kind);
        self.faults.lock().unwrap().entry(kind).or_insert_with(|| {
            eprintln!("{example}\n");
            example
        });
    }
}

#[test]
fn a_crowd_gets_true_answers_hinders_no_git_and_leaves_nothing_behind() {
    let length = Duration::from_secs(effort(4, 600));
    let (sites, tally) = ([Site::new(1), Site::new(2)], Tally::default());
    let end = Instant::now() + length;
    let mut samples = Vec::new();
    thread::scope(|scope| {
        for site in &sites {
            scope.spawn(move || site.work_until(end));
        }
        for seed in 0..CLIENTS {
            let (site, tally) = (&sites[seed as usize % sites.len()], &tally);
            scope.spawn(move || read_until(end, site, seed, tally));
        }
        for _ in 0..SAMPLES {
            let servers = sites.iter().flat_map(Site::process_ids);
            samples.push(servers.filter_map(Usage::of).collect::<Vec<_>>());
            sleep(length / SAMPLES);
        }
    });

    for site in &sites {
        site.check_heads();
    }
    eprintln!("{:#?}", tally.counts.lock().unwrap());
    for server in 0..samples[0].len() {
        let series: Vec<_> = samples.iter().map(|sample| sample[server]).collect();
        assert_flat("heap", &series, |usage| usage.heap, 16.0);
        assert_flat("threads", &series, |usage| usage.threads as f64, 32.0);
        assert_flat("files", &series, |usage| usage.descriptors as f64, 32.0);
    }
    let faults = tally.faults.into_inner().unwrap();
    assert!(faults.is_empty(), "{faults:#?}");
}

/// One client. It pauses between calls, as an agent does.
fn read_until(end: Instant, site: &Site, seed: u64, tally: &Tally) {
    let (workspace, mut rng) = (site.connect(), fastrand::Rng::with_seed(seed));
    while Instant::now() < end {
        match rng.usize(..4) {
            0 => site.ask_about_the_past(&mut rng, tally),
            _ => site.look(&workspace, rng.usize(..VIEWS.len()), &mut rng, tally),
        }
        sleep(Duration::from_millis(rng.u64(..400)));
    }
}

/// The last quarter of the run may exceed the second, when all is warm, by `slack` at most.
fn assert_flat(name: &str, series: &[Usage], measure: fn(&Usage) -> f64, slack: f64) {
    let median = |quarter: &[Usage]| {
        let mut values: Vec<_> = quarter.iter().map(measure).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    let quarters: Vec<_> = series.chunks(series.len() / 4).map(median).collect();
    eprintln!("{name} by quarter: {quarters:.0?}");
    assert!(quarters[3] <= quarters[1] + slack, "{name}: {quarters:?}");
}
