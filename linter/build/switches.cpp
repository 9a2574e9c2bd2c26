#include "build/switches.h"

#include <algorithm>
#include <array>
#include <deque>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Regex.h>

namespace culift {

namespace {

constexpr size_t kMostSwitchesAtOnce = 4;

std::optional<std::string_view> oppositeOf(std::string_view value) {
  constexpr std::array<std::array<std::string_view, 2>, 11> kPairs = {{{"1", "0"},
                                                                       {"y", "n"},
                                                                       {"Y", "N"},
                                                                       {"yes", "no"},
                                                                       {"Yes", "No"},
                                                                       {"YES", "NO"},
                                                                       {"on", "off"},
                                                                       {"ON", "OFF"},
                                                                       {"true", "false"},
                                                                       {"True", "False"},
                                                                       {"TRUE", "FALSE"}}};
  for (const auto &[on, off] : kPairs)
    if (value == on || value == off)
      return value == on ? off : on;
  return std::nullopt;
}

/// Every configuration asks of the same few words, and matching is slow.
bool matches(const llvm::Regex &pattern, std::string_view word, llvm::StringMap<bool> &answers) {
  const auto [answer, isNew] = answers.try_emplace(word);
  if (isNew)
    answer->second = pattern.match(word);
  return answer->second;
}

std::string describe(const Switch &setting) {
  const std::string value = setting.value.isKnown() ? setting.value.str() : "...";
  return setting.name == "MAKECMDGOALS" ? "make " + value : setting.name + "=" + value;
}

class Explorer {
public:
  bool run(const std::function<Branches(const Configuration &)> &evaluate) {
    switched_.emplace_back();
    for (size_t count = 0; !switched_.empty() || !assumed_.empty(); ++count) {
      std::deque<Configuration> &queue = switched_.empty() ? assumed_ : switched_;
      const Configuration configuration = std::move(queue.front());
      queue.pop_front();
      const Branches branches = evaluate(configuration);
      follow(configuration, branches);
      if (branches.isLast || count + 1 == kMostConfigurations)
        break;
    }
    return switched_.empty();
  }

private:
  void follow(const Configuration &configuration, const Branches &branches) {
    for (const Assumptions &assumptions : branches.undecided) {
      if (!assumptionsSeen_.insert(assumptions).second)
        continue;
      assumed_.push_back(configuration);
      assumed_.back().assumptions.insert(assumptions.begin(), assumptions.end());
    }
    if (!configuration.assumptions.empty() || configuration.switches.size() == kMostSwitchesAtOnce)
      return;
    const size_t commandsBefore = nvccCommands_.size();
    nvccCommands_.insert(branches.nvccCommands.begin(), branches.nvccCommands.end());
    const bool bringsCommands = nvccCommands_.size() > commandsBefore;
    for (const Switch &setting : branches.switches)
      if (switchesSeen_.insert(describe(setting)).second || bringsCommands)
        add(configuration, setting);
  }

  void add(Configuration configuration, const Switch &setting) {
    std::erase_if(configuration.switches, [&](const Switch &each) { return each.name == setting.name; });
    configuration.switches.push_back(setting);
    std::set<std::string> key;
    for (const Switch &each : configuration.switches)
      key.insert(describe(each));
    if (configurationsSeen_.insert(std::move(key)).second)
      switched_.push_back(std::move(configuration));
  }

  std::deque<Configuration> switched_, assumed_;
  std::set<std::string> switchesSeen_;
  std::set<std::set<std::string>> configurationsSeen_;
  std::set<Assumptions> assumptionsSeen_;
  std::set<Span> nvccCommands_;
};

} // namespace

TracedText anyOtherValue() { return TracedText::unknown(); }

bool isDecidable(const TracedText &text) {
  return text.isKnown() || llvm::none_of(text.pieces(), [&](const TracedText::Piece &piece) {
           return piece.origin &&
                  llvm::StringRef(text.str()).substr(piece.start, piece.length).contains(TracedText::kUnknown);
         });
}

bool namesOtherPlatform(std::string_view word) {
  static const llvm::Regex pattern(
      "(^|[^a-z])(darwin|mac|macos|macosx|osx|apple|ios|win|windows|mingw|cygwin|msys|msvc|"
      "qnx|android|freebsd|openbsd|netbsd|sunos|solaris|aix|arm|armv[0-9]+l?|aarch|sbsa|"
      "ppc|powerpc|i[3-6]86)([^a-z]|$)",
      llvm::Regex::IgnoreCase);
  thread_local llvm::StringMap<bool> answers;
  return matches(pattern, word, answers);
}

bool describesMachine(std::string_view name) {
  static const llvm::Regex pattern(
      "(cuda|nvcc|ctk|toolkit)_?(toolkit_?)?(ver|major|minor|release|[0-9])|"
      "^(os|ostype|os_size|x86_64|uname.*|msystem|comspec|systemroot|windir|makelevel|makeflags|"
      "make_version|make_restarts)$",
      llvm::Regex::IgnoreCase);
  thread_local llvm::StringMap<bool> answers;
  return matches(pattern, name, answers) || namesOtherPlatform(name);
}

std::vector<Switch> switchesOf(const std::string &name, const TracedText &current, const Words &literals,
                               const std::function<std::optional<bool>(const TracedText &)> &test) {
  std::vector<Switch> switches;
  const std::optional<bool> otherwise = test(anyOtherValue());
  if (!otherwise || current.str().starts_with('-'))
    return switches;
  // The value is not a copy of the literal: a fix must not rewrite the conditional.
  for (const TracedText &literal : literals)
    if (literal.str() != current.str() && !literal.str().starts_with('-') && !namesOtherPlatform(literal.str()) &&
        test(literal) == !*otherwise)
      switches.push_back({name, TracedText(literal.str(), literal.origin())});
  const std::optional<std::string_view> opposite = oppositeOf(current.str());
  if (test(current) == otherwise) {
    if (opposite && test(TracedText()) == !*otherwise)
      switches.push_back({name, TracedText()});
  } else if (opposite && test(TracedText(*opposite)) == otherwise) {
    switches.push_back({name, TracedText(*opposite)});
  } else if (!namesOtherPlatform(current.str()) && !llvm::StringRef(current.str()).contains_insensitive("linux")) {
    switches.push_back({name, anyOtherValue()});
  }
  return switches;
}

Condition Configuration::condition(Condition outer) const {
  for (const Switch &setting : switches)
    outer.when += (outer.when.empty() ? "" : " ") + describe(setting);
  outer.speculative |= !assumptions.empty();
  return outer;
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

bool exploreConfigurations(const std::function<Branches(const Configuration &)> &evaluate) {
  return Explorer().run(evaluate);
}

} // namespace culift
