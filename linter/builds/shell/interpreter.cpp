#include "builds/shell/interpreter.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::shell {

using llvm::SaveAndRestore;

namespace {

constexpr size_t kMostIterations = 1000;
constexpr size_t kLongestScript = size_t{2} << 20;

/// A command whose output is thrown away, before && or ||, is there for its status.
bool isSilencedProbe(const Node &node) {
  return llvm::any_of(node.redirections, [](const Redirection &each) { return each.target.str() == "/dev/null"; });
}

bool hasCommand(const Node &node, llvm::function_ref<bool(const Words &)> wanted) {
  if (node.kind == Node::Kind::Simple)
    return !node.words.empty() && wanted(node.words);
  return llvm::any_of(node.children, [&](const Node &child) { return hasCommand(child, wanted); });
}

bool hasNegation(const Node &test) { return test.kind == Node::Kind::Not || llvm::any_of(test.children, hasNegation); }

/// Whether `fallback` starts a program of `attempt` again.
bool triesAgain(const Node &attempt, const Node &fallback) {
  return hasCommand(attempt, [&](const Words &first) {
    return hasCommand(fallback, [&](const Words &second) { return first[0].str() == second[0].str(); });
  });
}

/// Whether an `if` only learns from its test: it tries another way, or picks a setting and goes on. One that prints,
/// counts or exits is reporting on a build that has to pass.
bool expectsFailure(const Node &conditional) {
  const auto branches = std::span(conditional.children).subspan(1);
  const auto leaves = [](const Words &words) { return words[0].str() == "exit" || words[0].str() == "return"; };
  const auto sets = [](const Words &words) {
    return assignmentPrefix(words.back().str()) > 0 && words.back().str().find("((") == std::string::npos &&
           (words.size() == 1 || words[0].str() == "export");
  };
  const bool isNegated = hasNegation(conditional.children[0]);
  const Node *onFailure = isNegated ? &branches[0] : branches.size() > 1 ? &branches[1] : nullptr;
  if (onFailure && triesAgain(conditional.children[0], *onFailure))
    return true;
  return (!onFailure || !hasCommand(*onFailure, leaves)) &&
         llvm::any_of(branches, [&](const Node &branch) { return hasCommand(branch, sets); });
}

} // namespace

Interpreter::Interpreter(const BuildContext &context, Path directory, const Environment &inherited, Span cause)
    : context_(context), inherited_(inherited), cause_(cause),
      state_{.directory = directory, .arguments = {TracedText("sh")}}, input_(unknown(cause)) {}

void Interpreter::pin(const Switch &setting) { pinned_[setting.name] = setting.value; }

void Interpreter::run(const TracedText &script) {
  runText(script);
  flow_ = Flow::Normal;
}

void Interpreter::runFile(Path script) {
  Words words = {TracedText(script.str())};
  if (const auto first = pinned_.find("$1"); first != pinned_.end())
    words.push_back(first->second);
  this->script(script, words, /*isSourced=*/true);
  flow_ = Flow::Normal;
}

ShellAnswer Interpreter::answer(const TracedText &script) {
  const SaveAndRestore asking(isAsking_, true);
  TracedText output = captured([&] { return status_ = subshell([&] { return runText(script); }); });
  return {std::move(output), status_.isPresumed ? std::nullopt : status_.code};
}

std::optional<TracedText> Interpreter::variable(const std::string &name) const {
  const std::optional<Words> elements = elementsOf(name);
  return elements ? std::optional(join(*elements)) : std::nullopt;
}

Interpreter::Status Interpreter::runText(const TracedText &text) {
  const auto mayRunNvcc = [&] { return llvm::StringRef(text.str()).contains_insensitive("nvcc"); };
  if (text.size() > kLongestScript) {
    if (mayRunNvcc())
      record_.gaps.push_back(
          {text.substr(0, 1).origin() ? text.substr(0, 1).origin() : cause_,
           fmt::format("a script or recipe line of more than {} MiB is not checked", kLongestScript >> 20)});
    output_ += unknown(text.origin());
    return {std::nullopt};
  }
  const Script &parsed = scripts_.emplace_back(parseScript(text));
  if (parsed.error && isAsking_) {
    output_ += unknown(*parsed.error);
    return {std::nullopt};
  }
  if (parsed.error && mayRunNvcc())
    record_.gaps.push_back(
        {*parsed.error ? *parsed.error : cause_,
         fmt::format(
             "this shell syntax is not understood or nests deeper than {}, so the commands after it are not checked",
             kDeepestSyntax)});
  if (!isAsking_ && !record_.scripts.empty())
    noteComputedVariables(parsed.body, /*isConditional=*/false);
  return execute(parsed.body);
}

bool Interpreter::spend(Span where) {
  if (++commands_ <= kMostCommands && depth_ < kDeepestCall && output_.size() <= kLongestValue)
    return true;
  if (commands_ <= kMostCommands + 1)
    record_.gaps.push_back(
        {where ? where : cause_, fmt::format("shell commands are followed no further here: the limits are {} "
                                             "commands, {} nested ones and {} MiB of output",
                                             kMostCommands, kDeepestCall, kLongestValue >> 20)});
  commands_ = kMostCommands + 1;
  output_ = unknown(where);
  return false;
}

TracedText Interpreter::captured(Branch body) {
  TracedText outer = std::exchange(output_, {});
  body();
  return std::exchange(output_, std::move(outer));
}

Interpreter::Status Interpreter::execute(const Node &node) {
  if (!spend(node.span))
    return {std::nullopt};
  const SaveAndRestore deeper(depth_, depth_ + 1);
  if (node.redirections.empty())
    return status_ = executeBare(node);
  const SaveAndRestore input(input_);
  const SaveAndRestore silenced(isSilenced_);
  bool isDiverted = false;
  for (const Redirection &redirection : node.redirections) {
    const TracedText target = expandText(redirection.target);
    if (redirection.hereDocument) {
      input_ = redirection.hereDocument->str().find_first_of("$`") == std::string::npos ? *redirection.hereDocument
                                                                                        : unknown(node.span);
    } else if (redirection.operation == "<<<") {
      input_ = target + TracedText("\n");
    } else if (redirection.operation == "<") {
      input_ = captured([&] { return program(Words{TracedText("cat"), target}, node.span); });
    } else {
      isDiverted |= redirection.descriptor == 1;
      isSilenced_ |= target.str() == "/dev/null";
    }
  }
  const TracedText output = captured([&] { return status_ = executeBare(node); });
  if (!isDiverted)
    output_ += output;
  return status_;
}

Interpreter::Status Interpreter::executeBare(const Node &node) {
  switch (node.kind) {
  case Node::Kind::Simple:
    return simple(node);
  case Node::Kind::Sequence:
    return sequence(node.children);
  case Node::Kind::Chain:
    return chain(node);
  case Node::Kind::Pipeline:
    return pipeline(node);
  case Node::Kind::Not: {
    const std::optional<bool> inner = holds(node.children[0]);
    return {inner ? std::optional(*inner ? 1 : 0) : std::nullopt};
  }
  case Node::Kind::Subshell:
    return subshell([&] { return execute(node.children[0]); });
  case Node::Kind::If:
    return conditional(node);
  case Node::Kind::While:
    return whileLoop(node);
  case Node::Kind::For:
    return forLoop(node);
  case Node::Kind::Case:
    findSwitches(node);
    return caseChoice(expandText(node.words[0]), node.children);
  case Node::Kind::Function:
    state_.functions[node.words[0].str()] = node.children.data();
    return {};
  case Node::Kind::Arithmetic: {
    const TracedText value = calculate(node.words[0]);
    return {value.isKnown() ? std::optional(value.str() == "0" ? 1 : 0) : std::nullopt};
  }
  }
  return {};
}

Interpreter::Status Interpreter::sequence(std::span<const Node> nodes) {
  Status status;
  for (size_t index = 0; index < nodes.size() && flow_ == Flow::Normal; ++index) {
    if (std::exchange(mayHaveLeft_, false)) {
      const SaveAndRestore deeper(depth_, depth_ + 1);
      status = eitherBranch(nodes[index].span, [&] { return sequence(nodes.subspan(index)); }, [] { return Status(); });
      mayHaveLeft_ = true;
      break;
    }
    status = execute(nodes[index]);
  }
  return status;
}

Interpreter::Status Interpreter::chain(const Node &node) {
  Status status;
  for (const Node &link : node.children) {
    const auto runLink = [&] {
      const SaveAndRestore testing(isTesting_, isTesting_ || (&link != &node.children.back() && isSilencedProbe(link)));
      const Node *next = &link != &node.children.back() ? &link + 1 : nullptr;
      const SaveAndRestore expecting(mayFail_, mayFail_ || (next && next->followsOr && triesAgain(link, *next)));
      return execute(link);
    };
    if (flow_ != Flow::Normal)
      break;
    if (!status.code || (status.isPresumed && link.followsOr)) {
      const Status before = status;
      status = eitherBranch(node.span, runLink, [&] { return Status{link.followsOr ? 0 : 1}; });
      status = before.isPresumed ? before : status;
    } else if ((*status.code == 0) != link.followsOr) {
      status = runLink();
    }
  }
  return status;
}

Interpreter::Status Interpreter::pipeline(const Node &node) {
  const SaveAndRestore input(input_);
  for (const Node &stage : node.children)
    input_ = captured([&] { return status_ = subshell([&] { return execute(stage); }); });
  output_ += input_;
  return status_;
}

std::optional<bool> Interpreter::holds(const Node &test) {
  const SaveAndRestore testing(isTesting_, true);
  const Status status = execute(test);
  return status.code && !status.isPresumed ? std::optional(*status.code == 0) : std::nullopt;
}

Interpreter::Status Interpreter::conditional(const Node &node) {
  const auto body = [&] { return execute(node.children[1]); };
  const auto alternative = [&] { return node.children.size() > 2 ? execute(node.children[2]) : Status(); };
  const bool couldFail = std::exchange(mayFail_, mayFail_ || expectsFailure(node));
  const std::optional<bool> test = holds(node.children[0]);
  mayFail_ = couldFail;
  return !test ? eitherBranch(node.span, body, alternative) : *test ? body() : alternative();
}

bool Interpreter::loopGoesOn() {
  mayHaveLeft_ = false;
  const Flow flow = flow_;
  if (flow == Flow::Break || flow == Flow::Continue)
    flow_ = Flow::Normal;
  return (flow == Flow::Normal || flow == Flow::Continue) && commands_ <= kMostCommands;
}

Interpreter::Status Interpreter::whileLoop(const Node &node) {
  const auto round = [&] {
    execute(node.children[1]);
    const bool goesOn = loopGoesOn();
    sequence(std::span(node.children).subspan(2));
    return Status{goesOn ? 0 : 1};
  };
  const size_t callsBefore = record_.calls.size();
  for (size_t count = 0;; ++count) {
    std::optional<bool> test = holds(node.children[0]);
    // One more round, taken as undecided, makes unknown whatever the loop goes on changing.
    if (test == true && count == kMostIterations) {
      test.reset();
      if (record_.calls.size() > callsBefore)
        record_.gaps.push_back({node.span, fmt::format("this loop was cut short after {} rounds", kMostIterations)});
    }
    if (!test)
      eitherBranch(node.span, round, [] { return Status(); });
    if (test != true || round().code != 0)
      break;
  }
  return {};
}

Interpreter::Status Interpreter::forLoop(const Node &node) {
  for (TracedText &value : expandWords(std::span(node.words).subspan(1))) {
    set(node.words[0].str(), {std::move(value)});
    execute(node.children[0]);
    if (!loopGoesOn())
      break;
  }
  return {};
}

Interpreter::Status Interpreter::caseChoice(const TracedText &subject, std::span<const Node> items) {
  for (const Node &item : items) {
    bool mayMatch = false;
    for (const TracedText &word : item.words) {
      const TracedText pattern = expandText(word);
      if (pattern.str() != "*" && !(isDecidable(subject) && isDecidable(pattern)))
        mayMatch = true;
      else if (matchesWildcard(pattern.str(), subject.str()))
        return execute(item);
    }
    const SaveAndRestore deeper(depth_, depth_ + 1);
    if (mayMatch && spend(item.words[0].origin()))
      return eitherBranch(
          subject.origin(), [&] { return execute(item); },
          [&] { return caseChoice(subject, items.subspan(&item - items.data() + 1)); });
  }
  return {};
}

Interpreter::Status Interpreter::subshell(Branch body) {
  const SaveAndRestore state(state_);
  const SaveAndRestore flow(flow_);
  const SaveAndRestore mayHaveLeft(mayHaveLeft_, false);
  return body();
}

Interpreter::Status Interpreter::eitherBranch(Span cause, Branch first, Branch second) {
  const llvm::SaveAndRestore doubted(isInDoubt_, true);
  const SaveAndRestore speculative(isSpeculative_, true);
  State other = state_;
  Status status, otherStatus;
  const TracedText otherOutput = captured([&] { return otherStatus = first(); });
  const Flow otherFlow = std::exchange(flow_, Flow::Normal);
  const bool otherMayHaveLeft = std::exchange(mayHaveLeft_, false);
  std::swap(state_, other);
  const TracedText output = captured([&] { return status = second(); });
  output_ += output.str() == otherOutput.str() ? output : unknown(cause);
  if (flow_ == Flow::Exit)
    state_ = std::move(other);
  else if (otherFlow != Flow::Exit)
    merge(other, cause ? cause : cause_);
  // A script that may give up is followed as if it went on.
  const auto leaves = [&](Flow flow) { return flow != Flow::Normal && (flow != Flow::Exit || isAsking_); };
  mayHaveLeft_ |= otherMayHaveLeft || (flow_ != otherFlow && (leaves(flow_) || leaves(otherFlow)));
  flow_ = flow_ == otherFlow ? flow_ : Flow::Normal;
  return status.code == otherStatus.code ? status : Status{std::nullopt};
}

void Interpreter::merge(const State &other, Span cause) {
  for (const auto &[name, variable] : other.variables)
    if (!state_.variables.contains(name))
      state_.variables[name] = {elementsOf(name).value_or(Words()), variable.isExported};
  for (auto &[name, variable] : state_.variables) {
    const auto found = other.variables.find(name);
    if (found != other.variables.end() &&
        std::ranges::equal(variable.elements, found->second.elements, {}, &TracedText::str, &TracedText::str))
      continue;
    const TracedText own = join(variable.elements);
    commands_ += own.size() >> 8;
    const TracedText theirs = found == other.variables.end() ? TracedText() : join(found->second.elements);
    if (own.str() == theirs.str())
      continue;
    const bool isArray =
        variable.elements.size() > 1 || (found != other.variables.end() && found->second.elements.size() > 1);
    variable.elements = isArray ? splitAt(commonGround(own, theirs, cause)) : Words{commonGround(own, theirs, cause)};
  }
  state_.functions.insert(other.functions.begin(), other.functions.end());
}

} // namespace culift::shell
