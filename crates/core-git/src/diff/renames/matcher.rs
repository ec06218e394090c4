//! The three rounds of matching: by content, by file name, and each against each.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;

use super::similarity::{Fingerprint, Similarity};
use crate::diff::change::{is_regular, is_same_type};
use crate::diff::content::{Contents, LARGEST_COMPARED_FILE, Version, is_binary};
use crate::diff::parallel::try_map;
use crate::{RepoPath, Result};

/// How many identical files are searched for one with the same name.
const MOST_TWINS: usize = 100;
/// How many sources stay in the running for each target.
const SHORTLIST: usize = 4;

/// A deleted file and the added file that it may have become, by their positions.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub source: usize,
    pub target: usize,
    pub similarity: Similarity,
}

/// Finds the renames. No file is in two of them. A source that does not `matter` is linked only to
/// an identical file.
pub(super) fn link(
    contents: &Contents<'_>,
    sources: &[Version<'_>],
    targets: &[Version<'_>],
    most_pairs: u64,
    matters: impl Fn(&RepoPath) -> bool,
) -> Result<Vec<Link>> {
    let mut matcher = Matcher {
        contents,
        sources: Pool::new(sources),
        targets: Pool::new(targets),
        links: Vec::new(),
    };
    matcher.link_identical();
    matcher.link_namesakes(&matters)?;
    for (taken, source) in matcher.sources.taken.iter_mut().zip(sources) {
        *taken |= !matters(source.path);
    }
    let pairs = matcher.sources.free().count() as u64 * matcher.targets.free().count() as u64;
    if (1..=most_pairs).contains(&pairs) {
        matcher.link_most_similar()?;
    }
    Ok(matcher.links)
}

/// The files of one side, and which of them are spoken for.
struct Pool<'a> {
    files: &'a [Version<'a>],
    taken: Vec<bool>,
}

impl<'a> Pool<'a> {
    fn new(files: &'a [Version<'a>]) -> Self {
        let taken = vec![false; files.len()];
        Self { files, taken }
    }

    fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.files.len()).filter(|at| !self.taken[*at])
    }

    fn name(&self, at: usize) -> &'a [u8] {
        let path: &[u8] = self.files[at].path.as_ref();
        &path[memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)..]
    }

    /// The free files by name. `None` for a name that several have.
    fn by_name(&self) -> HashMap<&'a [u8], Option<usize>> {
        let mut names = HashMap::default();
        for at in self.free() {
            let name = names.entry(self.name(at));
            name.and_modify(|only| *only = None).or_insert(Some(at));
        }
        names
    }
}

struct Matcher<'a> {
    contents: &'a Contents<'a>,
    sources: Pool<'a>,
    targets: Pool<'a>,
    links: Vec<Link>,
}

/// A file in the last round. It is read only if some file of the other side has a size near its.
struct Contender<'a> {
    at: usize,
    name: &'a [u8],
    size: u64,
    fingerprint: Option<Arc<Fingerprint>>,
}

/// Better links rank higher: more similar, and then with the same name.
type Rank = (Similarity, bool);

impl<'a> Matcher<'a> {
    fn accept(&mut self, link: Link) {
        if !self.sources.taken[link.source] && !self.targets.taken[link.target] {
            self.sources.taken[link.source] = true;
            self.targets.taken[link.target] = true;
            self.links.push(link);
        }
    }

    fn link_identical(&mut self) {
        let mut by_id: HashMap<_, VecDeque<usize>> = HashMap::default();
        for (at, source) in self.sources.files.iter().enumerate() {
            by_id.entry(source.entry.id).or_default().push_back(at);
        }
        for (target, file) in self.targets.files.iter().enumerate() {
            let Some(twins) = by_id.get_mut(&file.entry.id) else {
                continue;
            };
            let mode = |nth: usize| self.sources.files[twins[nth]].entry.mode;
            let chosen = (0..twins.len())
                .filter(|nth| is_same_type(mode(*nth), file.entry.mode))
                .take(MOST_TWINS)
                .min_by_key(|nth| self.sources.name(twins[*nth]) != self.targets.name(target));
            if let Some(source) = chosen.and_then(|nth| twins.remove(nth)) {
                self.accept(Link {
                    source,
                    target,
                    similarity: Similarity::IDENTICAL,
                });
            }
        }
    }

    /// Files that alone have their name on each side are linked if they are much alike, even if
    /// another is more so.
    fn link_namesakes(&mut self, matters: impl Fn(&RepoPath) -> bool) -> Result<()> {
        const ENOUGH: Similarity = Similarity::THREE_QUARTERS;
        let targets = self.targets.by_name();
        let namesakes: Vec<(usize, usize)> = (self.sources.by_name().into_iter())
            .filter_map(|(name, source)| source.zip(*targets.get(name)?))
            .filter(|(source, _)| matters(self.sources.files[*source].path))
            .collect();
        let links = try_map(self.contents.repo, &namesakes, |&(source, target)| {
            let (old, new) = (&self.sources.files[source], &self.targets.files[target]);
            let sizes = self.comparable_size(old)?.zip(self.comparable_size(new)?);
            if !sizes.is_some_and(|(old, new)| ENOUGH.is_possible(old, new)) {
                return Ok(None);
            }
            let similarity = self.fingerprint(old)?.similarity(&*self.fingerprint(new)?);
            Ok((similarity >= ENOUGH).then_some(Link {
                source,
                target,
                similarity,
            }))
        })?;
        links
            .into_iter()
            .flatten()
            .for_each(|link| self.accept(link));
        Ok(())
    }

    fn link_most_similar(&mut self) -> Result<()> {
        let (source_sizes, target_sizes) = (self.sizes(&self.sources)?, self.sizes(&self.targets)?);
        let sources = self.contenders(&self.sources, &source_sizes, &target_sizes)?;
        let targets = self.contenders(&self.targets, &target_sizes, &source_sizes)?;
        let shortlists = try_map(self.contents.repo, &targets, |target| {
            Ok(shortlist(&sources, target))
        })?;
        let mut ranked: Vec<(Rank, Link)> = shortlists.into_iter().flatten().collect();
        ranked.retain(|(_, link)| link.similarity >= Similarity::HALF);
        ranked.sort_by_key(|(rank, _)| Reverse(*rank));
        ranked.into_iter().for_each(|(_, link)| self.accept(link));
        Ok(())
    }

    fn sizes(&self, pool: &Pool<'_>) -> Result<Vec<(usize, Option<u64>)>> {
        let free: Vec<usize> = pool.free().collect();
        try_map(self.contents.repo, &free, |&at| {
            Ok((at, self.comparable_size(&pool.files[at])?))
        })
    }

    fn contenders(
        &self,
        pool: &Pool<'a>,
        own: &[(usize, Option<u64>)],
        others: &[(usize, Option<u64>)],
    ) -> Result<Vec<Contender<'a>>> {
        let has_partner = |size: &u64| {
            let mut sizes = others.iter().filter_map(|(_, size)| *size);
            sizes.any(|other| Similarity::HALF.is_possible(*size, other))
        };
        try_map(self.contents.repo, own, |&(at, size)| {
            let fingerprint = size
                .filter(has_partner)
                .map(|_| self.fingerprint(&pool.files[at]));
            Ok(Contender {
                at,
                name: pool.name(at),
                size: size.unwrap_or_default(),
                fingerprint: fingerprint.transpose()?,
            })
        })
    }

    /// `None` for a file that can only be renamed unchanged.
    fn comparable_size(&self, file: &Version<'_>) -> Result<Option<u64>> {
        if !is_regular(file.entry.mode) {
            return Ok(None);
        }
        Ok(match self.contents.size(file)? {
            size if size > LARGEST_COMPARED_FILE => None,
            // Converting line endings changes the size.
            _ if self.contents.is_on_disk(file) => Some(self.contents.read(file)?.0.len() as u64),
            size => Some(size),
        })
    }

    fn fingerprint(&self, file: &Version<'_>) -> Result<Arc<Fingerprint>> {
        let declared_binary = self.contents.driver(file)?.binary;
        let take = || {
            let content = &self.contents.read(file)?.0;
            let is_text = !declared_binary.unwrap_or_else(|| is_binary(content));
            Ok(Fingerprint::new(content, is_text))
        };
        // Only what follows from the id alone may be remembered by it.
        match declared_binary.is_some() || self.contents.is_on_disk(file) {
            true => take().map(Arc::new),
            false => self.contents.repo.objects.fact(file.entry.id, take),
        }
    }
}

/// The best few sources for `target`. A newcomer takes the seat of the first of the worst, and the
/// seating order later settles ties, so even hopeless sources have to pass through.
fn shortlist(sources: &[Contender<'_>], target: &Contender<'_>) -> Vec<(Rank, Link)> {
    let mut seats: Vec<(Rank, Link)> = Vec::with_capacity(SHORTLIST);
    for source in sources {
        let similarity = match (&source.fingerprint, &target.fingerprint) {
            (Some(old), Some(new)) if Similarity::HALF.is_possible(source.size, target.size) => {
                old.similarity(new)
            }
            _ => Similarity::default(),
        };
        let rank = (similarity, source.name == target.name);
        let link = Link {
            source: source.at,
            target: target.at,
            similarity,
        };
        if seats.len() < SHORTLIST {
            seats.push((rank, link));
        } else if let Some(worst) = seats.iter_mut().min_by_key(|(rank, _)| *rank)
            && worst.0 < rank
        {
            *worst = (rank, link);
        }
    }
    seats
}
