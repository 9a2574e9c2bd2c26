#include "fix/fixer.h"

#include "fix/editable.h"
#include "fix/edits.h"
#include "model/error.h"
#include "text/lines.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

constexpr int kMostRounds = 100;
// One fix may uncover another of its kind, so a round without progress proves nothing yet.
constexpr int kMostIdleRounds = 4;

/// What stays the same about a finding while the text around it moves.
struct Topic {
  std::string rule;
  Path file;
  std::string subject;

  explicit Topic(const Finding &finding) : rule(finding.rule), file(finding.span.file), subject(finding.subject) {}
  auto operator<=>(const Topic &) const = default;
};

/// One attempt, from the text on the disk.
class Attempt {
public:
  Attempt(const FixOptions &options, const std::set<Topic> &withdrawn) : options_(options), withdrawn_(withdrawn) {}

  /// Returns the topics whose fixes do not make their findings go away. If there are any, the result is worthless.
  std::set<Topic> run(const Analyzer &analyze) {
    if (options_.start)
      for (const auto &[file, text] : options_.start->overlaid())
        result_.files.overlay(file, text);
    for (int round = 0;; ++round) {
      result_.left = analyze(result_.files);
      if (std::set<Topic> stuck = stuckTopics(); !stuck.empty())
        return stuck;
      if (round == kMostRounds || !applyRound())
        return {};
    }
  }

  FixResult finish() && {
    for (const auto &[file, names] : names_) {
      FileChange change{file, std::nullopt, result_.files.saved(file, result_.files.text(file))};
      if (const auto before = llvm::expectedToOptional(result_.files.original(file)))
        change.before = result_.files.saved(file, *before);
      if (change.before.value_or("") != change.after)
        result_.changes.push_back(std::move(change));
    }
    std::ranges::stable_sort(result_.fixed, {},
                             [](const FixedFinding &fixed) { return std::pair(fixed.finding.span.file, fixed.line); });
    result_.unwritable.assign(unwritable_.begin(), unwritable_.end());
    return std::move(result_);
  }

private:
  /// A topic that comes back after a round without it has made no progress either: two fixes may undo each other.
  std::set<Topic> stuckTopics() {
    counts_.clear();
    for (const Finding &finding : result_.left)
      if (finding.fix)
        ++counts_[Topic(finding)];
    std::set<Topic> stuck;
    for (const auto &[topic, count] : counts_)
      if (const auto last = countsWhenFixed_.extract(topic);
          last && count >= last.mapped() && ++idleRounds_[topic] == kMostIdleRounds)
        stuck.insert(topic);
    return stuck;
  }

  bool applyRound() {
    EditBatch batch;
    bool hasChanged = false;
    std::map<Question, int> declinedEarlier = declined_;
    for (Finding &finding : result_.left) {
      if (!finding.fix || (!finding.fix->isSafe() && !options_.unsafe && !options_.approve))
        continue;
      llvm::Expected<Fix> fix = resolve(finding);
      if (fix && isStale(*finding.fix, *fix)) {
        hasChanged = true;
      } else if (llvm::Error error = fix ? check(*fix) : fix.takeError()) {
        finding.decline(llvm::toString(std::move(error)), describe(*finding.fix));
      } else if (batch.admits(fix->edits) && isApproved(finding, batch.holds(fix->edits), declinedEarlier)) {
        batch.add(fix->edits);
        result_.fixed.push_back({finding, lineNumberOf(result_.files, finding.span)});
        countsWhenFixed_[Topic(finding)] = counts_[Topic(finding)];
        hasChanged = true;
      }
    }
    for (auto &[file, text] : llvm::cantFail(batch.apply(result_.files)))
      result_.files.overlay(file, std::move(text));
    showThroughLinks();
    return hasChanged;
  }

  /// A finding is told from the others of its topic by the text of its line, and among equal lines by their order.
  using Question = std::pair<Topic, std::string>;

  bool isApproved(const Finding &finding, bool isAppliedAnyway, std::map<Question, int> &declinedEarlier) {
    if (finding.fix->isSafe() || !options_.approve || isAppliedAnyway)
      return true;
    const Question question{Topic(finding),
                            finding.span.hasLine() ? result_.files.text(lineAround(result_.files, finding.span)) : ""};
    if (declinedEarlier[question]-- > 0)
      return false;
    const bool isAccepted = options_.approve(result_.files, finding);
    declined_[question] += isAccepted ? 0 : 1;
    return isAccepted;
  }

  /// The fix with each file under its own name, so that a file is edited once however many links lead to it.
  llvm::Expected<Fix> resolve(const Finding &finding) {
    if (withdrawn_.contains(Topic(finding)))
      return failure("the automatic fix did not solve this, so it was withdrawn");
    Fix fix = *finding.fix;
    for (Edit &edit : fix.edits) {
      llvm::Expected<Path> file = resolveInProject(options_.root, edit.span.file);
      if (!file)
        return file.takeError();
      names_[*file].insert(edit.span.file);
      edit.span.file = *file;
    }
    return fix;
  }

  /// Whether the fix was worked out through a link that did not show earlier fixes yet.
  bool isStale(const Fix &asFound, const Fix &resolved) const {
    return llvm::any_of(llvm::zip(asFound.edits, resolved.edits), [&](const auto &edits) {
      const Path link = std::get<0>(edits).span.file;
      const Path file = std::get<1>(edits).span.file;
      return link != file && result_.files.text(link) != result_.files.text(file);
    });
  }

  void showThroughLinks() {
    for (const auto &[file, names] : names_)
      for (const Path name : names)
        if (name != file && result_.files.text(name) != result_.files.text(file))
          result_.files.overlay(name, std::string(result_.files.text(file)));
  }

  llvm::Error check(const Fix &fix) {
    if (llvm::Error error = checkEdits(result_.files, fix.edits))
      return error;
    std::set<Path> edited;
    for (const Edit &edit : fix.edits)
      edited.insert(edit.span.file);
    for (const Path file : edited) {
      if (soundFiles_.contains(file))
        continue;
      if (llvm::Error error = checkFile(file))
        return error;
      soundFiles_.insert(file);
    }
    if (llvm::all_of(fix.edits, [&](const Edit &edit) { return result_.files.text(edit.span) == edit.text; }))
      return failure("the automatic fix changes nothing");
    return llvm::Error::success();
  }

  llvm::Error checkFile(Path file) {
    if (result_.files.isFile(file)) {
      llvm::Expected<std::string_view> text = result_.files.read(file);
      if (!text)
        return failure("{} cannot be read: {}", file.shown(), llvm::toString(text.takeError()));
      if (text->find('\0') != std::string_view::npos || text->starts_with("!<arch>\n") ||
          text->starts_with("!<thin>\n"))
        return failure("{} is binary, and is never changed", file.shown());
      if (options_.forPatch && result_.files.encodingOf(file) >= Encoding::Utf16Little)
        return failure("{} is saved as UTF-16, which a patch cannot change; run 'culift fix'", file.shown());
    }
    if (llvm::Error error = options_.forWriting ? checkWritable(file) : llvm::Error::success())
      return failure("{}", *unwritable_.insert(llvm::toString(std::move(error))).first);
    return llvm::Error::success();
  }

  const FixOptions &options_;
  const std::set<Topic> &withdrawn_;
  FixResult result_;
  std::map<Path, std::set<Path>> names_; ///< For each file that a fix named, the paths that it used.
  std::set<std::string> unwritable_;
  std::set<Path> soundFiles_;
  std::map<Topic, int> countsWhenFixed_;
  std::map<Topic, int> counts_;
  std::map<Topic, int> idleRounds_;
  std::map<Question, int> declined_;
};

} // namespace

FixResult fixUntilStable(const FixOptions &options, const Analyzer &analyze) {
  std::set<Topic> withdrawn;
  while (true) {
    Attempt attempt(options, withdrawn);
    std::set<Topic> stuck = attempt.run(analyze);
    if (stuck.empty())
      return std::move(attempt).finish();
    withdrawn.merge(stuck);
  }
}

} // namespace culift
