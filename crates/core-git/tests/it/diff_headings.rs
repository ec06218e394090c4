//! The text after `@@`, for each language that git knows and for configured patterns.

use gitward_testkit::TestRepo;

use crate::diff::{assert_as_git, between};

const LANGUAGES: &str = "ada bash bibtex cpp csharp css dts elixir fortran fountain golang html \
    java kotlin markdown matlab objc pascal perl php python ruby rust scheme tex unknown";

const SAMPLES: &str = r#"Procedure Run is
  package Stack is new Generic;
with Ada.Text_IO;
  greet () { echo
function greet ((
function greet
x @Book{key, title
public:
label: // here
::std::string name()
static int count(void)
  public static List<int> Find(string a)
  public int Count { get
  internal sealed class Shape : Base
  namespace App.Core
  else if (x)
.card > a {
  color: red;
@media print {
  &uart0 {
/ {
  defmodule Shop do
  test "adds" do
      REAL FUNCTION AREA(R)
  end module shapes
  module procedure area
C     SUBROUTINE OLD
INT. KITCHEN - DAY
.FLASHBACK
func (s *Shop) Open() {
  type Shop struct { // fields
  <h2 class="x">Title</h2>
<hr>
  non-sealed interface Shape {
  private Map<A, B> index(int a,
  return index(a
  suspend fun load() {
  ## Usage
####### Deep
%% Section
classdef Shape < handle
- (void)draw:(id)sender
@interface Shape : NSObject
class function TShape.Area: Real;
  TShape = record
package Shop::Cart;
sub total ($$) { # sum
sub later;
BEGIN {
=head1 NAME
  final protected function run()
  abstract class Base
  async def fetch(url):
  module Shop
  pub(crate) unsafe fn run<T>(x: T) {
  struct Unit;
impl<T> Shape for T {
 (define-syntax swap
(library (shop)
\subsection*{Results}
$vms_name
a_name_that_is_long_enough_to_be_cut_in_the_middle_of_a_letter_which_comes_nowéé"#;

/// A repository in which the line after each sample changes, in a file for each of `drivers`.
fn samples_for<'a>(drivers: impl Iterator<Item = &'a str> + Clone) -> TestRepo {
    let repo = TestRepo::empty();
    let attributes = drivers.clone().map(|name| format!("{name} diff={name}\n"));
    repo.write(".gitattributes", attributes.collect::<String>());
    for mark in ["~", "~~"] {
        let block = |(at, line)| format!("{line}\r\n ;\n {mark}{at};\n ;\n ;\n");
        let text: String = SAMPLES.lines().enumerate().map(block).collect();
        drivers.clone().for_each(|name| repo.write(name, &text));
        repo.commit_all("samples");
    }
    repo
}

fn assert_headings_as_git(repo: &TestRepo) {
    let mut request = between("HEAD~", "HEAD");
    request.context_lines = Some(1);
    assert_as_git(repo, &request);
}

#[test]
fn built_in_languages() {
    assert_headings_as_git(&samples_for(LANGUAGES.split_whitespace()));
}

#[test]
fn configured_patterns() {
    let patterns = [
        ("python", "xfuncname", "!;$\n^ *(pub|priv)[[:alpha:]]*"),
        ("brackets", "xfuncname", r"^[]\@.-]+[a-z]{2,5}"),
        ("words", "xfuncname", r"\<class\> \w+|\(\$"),
        ("basic", "funcname", r"^ *\([a-z]\{3,\} [a-z]\+\) *("),
    ];
    let repo = samples_for(patterns.iter().map(|(name, ..)| *name));
    for (name, key, pattern) in patterns {
        repo.git(&["config", &format!("diff.{name}.{key}"), pattern]);
    }
    assert_headings_as_git(&repo);
}
