// The search is breadth first. A configuration goes on to the switches that it was the first to meet, so nested
// options are reached without trying every combination.

#include "builds/exploration.h"

#include "builds/switches.h"

#include <algorithm>
#include <array>
#include <deque>

#include <llvm/ADT/STLExtras.h>

namespace culift {

namespace {

/// Beyond this many switches, those of one test are set all at once, not in every combination.
constexpr size_t kMostCombined = 4;
/// A build so large that its default uses up the budget must still get to the switch that turns CUDA on.
constexpr size_t kMostLateTries = 4;

Configuration with(Configuration configuration, const Switch &setting) {
  std::erase_if(configuration.switches, [&](const Switch &each) { return each.name == setting.name; });
  configuration.switches.push_back(setting);
  return configuration;
}

class Explorer {
public:
  explicit Explorer(const Condition *only) : only_(only) {}

  bool run(const std::function<Branches(const Configuration &)> &evaluate) {
    queues_[Urgent].emplace_back();
    for (size_t count = 0, lateTries = 0; count < kMostConfigurations; ++count) {
      auto *const queue = std::ranges::find_if_not(queues_, &std::deque<Configuration>::empty);
      if (queue == queues_.end())
        break;
      const Configuration configuration = std::move(queue->front());
      queue->pop_front();
      if (only_ && (!configuration.assumptions.empty() || !only_->implies(configuration.condition({}))))
        continue;
      const Branches branches = evaluate(configuration);
      follow(configuration, branches);
      if (branches.isLast && (!nvccCommands_.empty() || queues_[Urgent].empty() || ++lateTries > kMostLateTries))
        break;
    }
    return queues_[Urgent].empty() && queues_[Switched].empty();
  }

private:
  enum Priority { Urgent, Switched, Assumed, PriorityCount };

  void follow(const Configuration &configuration, const Branches &branches) {
    const bool takesSwitches = configuration.assumptions.empty();
    const size_t commandsBefore = nvccCommands_.size();
    if (takesSwitches)
      nvccCommands_.insert(branches.nvccCommands.begin(), branches.nvccCommands.end());
    const bool bringsCommands = nvccCommands_.size() > commandsBefore;

    for (const Assumptions &assumptions : std::set(branches.undecided.begin(), branches.undecided.end()))
      if (assumptionsSeen_.insert(assumptions).second || bringsCommands)
        assume(configuration, assumptions);
    if (!takesSwitches)
      return;
    const bool isCrowded = configuration.switches.size() >= kMostCombined;
    Configuration wholeTests = configuration;
    for (const Switch &next : branches.switches) {
      const bool isNew = switchesSeen_.emplace(next.setting(), next.site).second;
      const bool sharesTest =
          next.site &&
          llvm::is_contained(llvm::map_range(configuration.switches, std::mem_fn(&Switch::site)), next.site);
      if (isNew || (!isCrowded && (sharesTest || bringsCommands)))
        add(with(configuration, next), (isNew || sharesTest) && next.isUrgent);
      if (isCrowded && sharesTest && !wholeTests.find(next.name))
        wholeTests.switches.push_back(next);
    }
    if (wholeTests.switches.size() > configuration.switches.size())
      add(std::move(wholeTests), /*isUrgent=*/false);
  }

  void assume(const Configuration &configuration, const Assumptions &assumptions) {
    Configuration &next =
        queues_[Assumed].emplace_back(Configuration{configuration.switches, configuration.assumptions});
    next.assumptions.insert(assumptions.begin(), assumptions.end());
  }

  void add(Configuration configuration, bool isUrgent) {
    configuration.isUrgent = isUrgent;
    std::set<Setting> key;
    for (const Switch &each : configuration.switches)
      key.insert(each.setting());
    if (configurationsSeen_.insert(std::move(key)).second)
      queues_[isUrgent ? Urgent : Switched].push_back(std::move(configuration));
  }

  std::array<std::deque<Configuration>, PriorityCount> queues_;
  std::set<std::pair<Setting, Span>> switchesSeen_;
  std::set<std::set<Setting>> configurationsSeen_;
  std::set<Assumptions> assumptionsSeen_;
  std::set<Span> nvccCommands_;
  const Condition *only_;
};

} // namespace

Setting Switch::setting() const {
  if (name.starts_with("--"))
    return {Setting::Kind::Flag, name};
  if (kind == Setting::Kind::Preset || name == "MAKECMDGOALS")
    return {kind == Setting::Kind::Preset ? kind : Setting::Kind::Goal, value.isKnown() ? value.str() : "..."};
  return {kind, name, value.isKnown() && kind == Setting::Kind::Variable ? std::optional(value.str()) : std::nullopt};
}

const Switch *Configuration::find(std::string_view name) const {
  const auto found = std::ranges::find(switches, name, &Switch::name);
  return found == switches.end() ? nullptr : &*found;
}

std::optional<bool> Configuration::assumed(Span conditional) const {
  const auto found = assumptions.find(conditional);
  return found == assumptions.end() ? std::nullopt : std::optional(found->second);
}

Condition Configuration::condition(Condition outer) const {
  for (const Switch &each : switches)
    outer.settings.push_back(each.setting());
  outer.speculative |= !assumptions.empty();
  return outer;
}

Condition Configuration::spelledOut(const Files &files) const {
  Condition whole = condition({});
  for (const auto &[conditional, holds] : assumptions)
    whole.settings.push_back({Setting::Kind::Outcome, join(splitAt(TracedText(files.text(conditional)))).str(),
                              holds ? std::optional<std::string>("") : std::nullopt});
  return whole;
}

void Configuration::hideChosenArchitectures(Words &words) const {
  for (const Switch &setting : switches) {
    const auto isChosen = [&](const TracedText::Piece &piece) {
      return piece.origin && !piece.verbatim && piece.origin == setting.value.origin();
    };
    for (TracedText &word : words)
      if (llvm::any_of(word.pieces(), isChosen) &&
          (word.str().find("sm_") != std::string::npos || word.str().find("compute_") != std::string::npos) &&
          !word.str().starts_with("-D") && word.str().find_first_of("./") == std::string::npos)
        word = word.substr(0, word.str().starts_with('-') ? word.str().find('=') + 1 : 0) + anyOtherValue();
  }
}

bool exploreConfigurations(const BuildContext &context,
                           const std::function<Branches(const Configuration &)> &evaluate) {
  if (context.caller && context.caller->isRevealed()) {
    evaluate({});
    return true;
  }
  return Explorer(context.focus.only).run(evaluate);
}

} // namespace culift
