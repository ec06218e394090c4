//! The kinds of question, and how each is drawn.

use super::Draw;
use super::draw::TextFile;
use super::questions::{
    Blame, Branches, Conflicts, Diff, Grep, LineHistory, Log, Show, Status, Topic, git, words,
};
use crate::path::native;

/// Searching by code diffs every commit, so long histories are searched this many at a time.
const CODE_SEARCH_SPAN: usize = 2_000;

type Drawn = Option<Box<dyn Topic>>;

/// One way of using one tool.
#[derive(Debug)]
pub struct Kind {
    /// Its name on the command line and in tables.
    pub name: &'static str,
    pub(super) draw: fn(&mut Draw) -> Drawn,
}

const fn kind(name: &'static str, draw: fn(&mut Draw) -> Drawn) -> Kind {
    Kind { name, draw }
}

/// Every kind. Those whose arguments do not vary change the repository before each question.
pub static KINDS: [Kind; 22] = [
    kind("status", status),
    kind("branches", branches),
    kind("log", log),
    kind("log-range", |draw| search(draw, &[by_range])),
    kind("log-message", |draw| search(draw, &[by_message])),
    kind("log-author", |draw| search(draw, &[by_author])),
    kind("log-hash", |draw| search(draw, &[by_hash])),
    kind("log-path", |draw| search(draw, &[by_path])),
    kind("log-code", |draw| search(draw, &[by_code])),
    kind("log-dates", |draw| search(draw, &[by_dates])),
    kind("log-combined", combined_search),
    kind("show", show),
    kind("diff", |draw| uncommitted_diff(draw, false, None)),
    kind("diff-staged", |draw| uncommitted_diff(draw, true, None)),
    kind("diff-from", diff_from),
    kind("diff-commits", diff_commits),
    kind("blame", working_blame),
    kind("blame-ref", committed_blame),
    kind("line-history", line_history),
    kind("grep", working_grep),
    kind("grep-ref", committed_grep),
    kind("conflicts", conflicts),
];

fn status(draw: &mut Draw) -> Drawn {
    draw.edit()?;
    Some(Box::new(Status))
}

fn branches(draw: &mut Draw) -> Drawn {
    draw.advance();
    Some(Box::new(Branches))
}

fn log(draw: &mut Draw) -> Drawn {
    draw.advance();
    Some(Box::new(Log::default()))
}

/// The commit that a search is modelled on, and one far enough back to bound a search by code.
struct Model {
    commit: String,
    horizon: Option<String>,
}

/// Narrows a search in a way that its model commit is likely to pass.
type Filter = fn(&mut Draw, &Model, &mut Log) -> Option<()>;

fn search(draw: &mut Draw, filters: &[Filter]) -> Drawn {
    let (commit, horizon) = draw.commits_apart(CODE_SEARCH_SPAN)?;
    let model = Model { commit, horizon };
    let limit = draw.rng.choice([3, 1_000])?;
    let mut log = Log {
        limit: draw.sometimes(3, limit),
        ..Log::default()
    };
    for filter in filters {
        filter(draw, &model, &mut log)?;
    }
    Some(Box::new(log))
}

fn combined_search(draw: &mut Draw) -> Drawn {
    let mut filters = [by_range, by_message, by_author, by_path, by_code, by_dates];
    draw.rng.shuffle(&mut filters);
    let count = draw.rng.usize(2..=3);
    search(draw, &filters[..count])
}

fn by_range(draw: &mut Draw, model: &Model, log: &mut Log) -> Option<()> {
    let (name, commit) = (draw.ref_name()?, &model.commit);
    let range = draw.rng.choice([
        commit.clone(),
        name.clone(),
        format!("{name}..{commit}"),
        format!("{commit}..{name}"),
        format!("{commit}...{name}"),
    ])?;
    log.revisions.get_or_insert(range);
    Some(())
}

fn by_message(draw: &mut Draw, model: &Model, log: &mut Log) -> Option<()> {
    let word = draw.word(&draw.field(&model.commit, "%B"), 4)?;
    log.message = Some(word.to_ascii_uppercase());
    Some(())
}

fn by_author(draw: &mut Draw, model: &Model, log: &mut Log) -> Option<()> {
    let word = draw.word(&draw.field(&model.commit, "%aN %aE %ae"), 3)?;
    log.author = Some(word.to_ascii_lowercase());
    Some(())
}

fn by_hash(draw: &mut Draw, model: &Model, log: &mut Log) -> Option<()> {
    log.hash = Some((model.commit.clone(), draw.rng.usize(4..=12)));
    Some(())
}

fn by_path(draw: &mut Draw, model: &Model, log: &mut Log) -> Option<()> {
    log.path = Some(draw.file_or_folder(&model.commit)?);
    Some(())
}

fn by_code(draw: &mut Draw, model: &Model, log: &mut Log) -> Option<()> {
    let text = draw.text_file(&model.commit)?.text();
    log.code = Some(draw.word(&text, 6)?);
    if let Some(horizon) = &model.horizon {
        log.revisions = Some(format!("{horizon}..{}", model.commit));
    }
    Some(())
}

/// Bounds that fall exactly on a commit's second, or are bare dates.
fn by_dates(draw: &mut Draw, model: &Model, log: &mut Log) -> Option<()> {
    let placeholder = draw.rng.choice(["%cI", "%cs"])?;
    let earlier = draw.near(&model.commit)?;
    let mut dates = [&earlier, &model.commit].map(|commit| draw.field(commit, placeholder));
    dates.sort_by_key(|date| date[..10].to_owned());
    let [since, until] = dates.map(Some);
    (log.since, log.until) =
        draw.rng
            .choice([(since.clone(), None), (None, until.clone()), (since, until)])?;
    Some(())
}

fn show(draw: &mut Draw) -> Drawn {
    let commit = draw.commit()?;
    Some(Box::new(Show { commit }))
}

fn uncommitted_diff(draw: &mut Draw, staged: bool, from: Option<String>) -> Drawn {
    draw.edit()?;
    Some(Box::new(Diff {
        staged,
        from,
        ..diff_options(draw, draw.head())
    }))
}

fn diff_from(draw: &mut Draw) -> Drawn {
    let from = draw.near("HEAD")?;
    uncommitted_diff(draw, false, Some(from))
}

fn diff_commits(draw: &mut Draw) -> Drawn {
    let newer = draw.commit()?;
    let mut ends = [draw.near(&newer)?, newer];
    draw.rng.shuffle(&mut ends);
    let [from, to] = ends.map(Some);
    let options = diff_options(draw, to.clone());
    (from != to).then(|| {
        Box::new(Diff {
            from,
            to,
            ..options
        }) as _
    })
}

fn diff_options(draw: &mut Draw, paths_from: Option<String>) -> Diff {
    let commit = draw.sometimes(5, paths_from).flatten();
    let context_lines = draw.rng.usize(..8);
    Diff {
        path: commit.and_then(|commit| draw.file_or_folder(&commit)),
        context_lines: draw.sometimes(4, context_lines),
        ..Diff::default()
    }
}

fn working_blame(draw: &mut Draw) -> Drawn {
    draw.head()?;
    draw.edit()?;
    let file = draw.working_text_file()?;
    blame(draw, file, None)
}

fn committed_blame(draw: &mut Draw) -> Drawn {
    let commit = draw.commit()?;
    let file = draw.text_file(&commit)?;
    blame(draw, file, Some(commit))
}

fn blame(draw: &mut Draw, file: TextFile, commit: Option<String>) -> Drawn {
    let range = draw.line_range(&file);
    Some(Box::new(Blame {
        commit,
        range: draw.sometimes(3, range),
        line_count: file.line_count(),
        path: file.path,
    }))
}

fn line_history(draw: &mut Draw) -> Drawn {
    let commit = draw.commit()?;
    let commit = draw.sometimes(2, commit);
    let file = draw.text_file(&commit.clone().or(draw.head())?)?;
    Some(Box::new(LineHistory {
        commit,
        range: draw.line_range(&file),
        path: file.path,
    }))
}

fn working_grep(draw: &mut Draw) -> Drawn {
    draw.edit()?;
    let file = draw.working_text_file()?;
    grep(draw, file, None)
}

fn committed_grep(draw: &mut Draw) -> Drawn {
    let commit = draw.commit()?;
    let file = draw.text_file(&commit)?;
    grep(draw, file, Some(commit))
}

fn grep(draw: &mut Draw, file: TextFile, commit: Option<String>) -> Drawn {
    let word = draw.word(&file.text(), 7)?;
    let shouted = draw.sometimes(4, word.to_ascii_uppercase());
    let top = file.path.split(|&byte| byte == b'/').next()?.to_vec();
    Some(Box::new(Grep {
        commit,
        ignore_case: shouted.is_some(),
        text: shouted.unwrap_or(word),
        path: draw.sometimes(4, top),
        context_lines: draw.sometimes(4, 2),
    }))
}

/// Stops a merge of two commits that each put another line at the top of one file.
fn conflicts(draw: &mut Draw) -> Drawn {
    draw.head().and(draw.worktree())?;
    draw.discard_edits();
    let file = draw.working_text_file()?;
    let (repo, path) = (draw.repo().clone(), native(&file.path));
    let [theirs, ours] = ["theirs", "ours"].map(|side| {
        let line = format!("{side} {}\n", draw.rng.u32(..));
        repo.write(&path, [line.as_bytes(), &file.content].concat());
        git(&repo, words!["add", "--", path]);
        draw.commit_on_head(&repo.git(&["write-tree"]))
    });
    repo.git(&["update-ref", "HEAD", &ours]);
    repo.try_git(&["merge", &theirs]);
    Some(Box::new(Conflicts))
}
