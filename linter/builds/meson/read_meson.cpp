#include "builds/meson/read_meson.h"

#include "builds/meson/targets.h"
#include "builds/plain_values.h"
#include "builds/python/evaluator.h"
#include "builds/shell/query.h"
#include "builds/switches.h"
#include "builds/target_machine.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift {

namespace {

using python::Call;
using python::Value;
using Kind = Value::Kind;

/// Whether `version` meets a requirement such as ">=11.0".
python::Truth meets(const TracedText &version, const TracedText &requirement) {
  const size_t digits = requirement.str().find_first_of("0123456789");
  if (!version.isKnown() || digits == std::string::npos)
    return std::nullopt;
  const llvm::StringRef relation = llvm::StringRef(requirement.str()).take_front(digits).trim();
  const std::strong_ordering order = compareVersions(version.str(), requirement.str().substr(digits));
  if (std::is_eq(order))
    return relation != "<" && relation != ">" && relation != "!=";
  return relation == "!=" || relation.starts_with(std::is_lt(order) ? "<" : ">");
}

/// Dependencies, compilers and programs are all dictionaries here, of what their methods return.
class MesonProject : public python::Evaluator {
public:
  explicit MesonProject(const Setup &setup) : Evaluator(setup, python::Dialect::Meson), folder_(topFile().parent()) {}

  void run() override {
    for (const char *name : {"meson_options.txt", "meson.options"})
      if (context().files.isFile(folder_ / name))
        runFile(folder_ / name, newScope(nullptr));
    runFile(topFile(), scope_);
  }

private:
  Value object(std::initializer_list<std::pair<std::string_view, Value>> members) {
    Value made = dict();
    for (const auto &[name, value] : members)
      store(made, Value::string(name), value);
    return made;
  }

  Value toolkitVersion() const { return Value::string(context().settings.to.str() + ".88"); }

  /// The paths among the values, taken from the current folder.
  Words paths(std::vector<Value> values) { return meson::pathsFrom(folder_, wordsOf(list(std::move(values)))); }

  void declareOption(const Call &call) {
    const std::string type = call["type"].text.str();
    Value value = call["value"];
    if (value.is(Kind::None))
      value = type == "boolean" ? Value::of(true)
              : type == "array" ? call["choices"]
              : type == "combo" ? itemsOf(call["choices"]).empty() ? Value() : itemsOf(call["choices"]).front()
                                : Value::string(type == "feature" ? "auto" : "");
    settings_.options[call(0).text.str()] = value;
  }

  Value option(const std::string &name) {
    const auto declared = settings_.options.find(name);
    Value value = declared == settings_.options.end() ? Value() : declared->second;
    if (const Switch *given = chosen(name))
      value = Value::string(given->value);
    if (value.is(Kind::String) && (value.text.str() == "true" || value.text.str() == "false"))
      value = Value::of(value.text.str() == "true");
    value.setting = name;
    return value;
  }

  static bool isOptional(const Call &call) {
    return !call["required"].is(Kind::None) && call["required"].truth() == false;
  }

  Value dependency(const Call &call) {
    const std::string name = call(0).text.str();
    const bool isToolkit = name == "cuda";
    const auto rulesOutToolkit = [&](const TracedText &wanted) {
      return meets(toolkitVersion().text, wanted) == false;
    };
    if (namesOtherVendor(name) ||
        (isToolkit && isOptional(call) && llvm::any_of(wordsOf(call["version"]), rulesOutToolkit)))
      return object({{"found", Value::of(false)}});
    Words libraries;
    for (const TracedText &module : isToolkit ? wordsOf(call["modules"]) : Words{TracedText::unknown()})
      libraries.push_back(TracedText("-l") + module);
    if (isToolkit)
      libraries.emplace_back("-lcudart_static");
    return object({{"found", Value::of(true)},
                   {"version", isToolkit ? toolkitVersion() : Value()},
                   {"link_args", list(libraries)}});
  }

  /// A library that may be missing is linked only if the toolkit has it.
  Value library(const Call &call) {
    const bool isFound = !isOptional(call) || toolkitHasLibrary(context().settings.to, call(0).text.str()) != false;
    return object({{"found", Value::of(isFound)},
                   {"link_args", isFound ? Value::string(TracedText("-l") + call(0).toText()) : Value::none()}});
  }

  static bool declaresTarget(llvm::StringRef name) {
    return name == "executable" || name.ends_with("library") || name.ends_with("_module") || name == "both_libraries" ||
           name == "build_target";
  }

  Value target(llvm::StringRef function, const Call &call) {
    using meson::TargetKind;
    const std::string type = function == "build_target" ? call["target_type"].text.str() : function.str();
    const bool isStatic =
        type == "static_library" || (type == "library" && option("default_library").text.str() == "static");
    const TargetKind kind = type == "executable" ? TargetKind::Program
                            : isStatic           ? TargetKind::StaticLibrary
                                                 : TargetKind::SharedLibrary;
    const Path top = topFile().parent();
    meson::BuiltTarget built = meson::buildTarget(settings_, call, kind, folder_,
                                                  top / "build" / folder_.relativeTo(top) / call(0).text.str());
    for (Words &words : built.commands)
      addCommand(folder_, call.span, std::move(words));
    return object({{"link_args", list(built.linkInputs)},
                   {"has_cuda", built.hasCuda && isStatic ? Value::of(true) : Value::none()}});
  }

  /// Flags are taken to be accepted, except for an architecture that the toolkit does not build.
  Value supported(const Call &call, bool asksWhether) {
    Words flags = wordsOf(list(call.positional));
    const size_t dropped = std::erase_if(
        flags, [&](const TracedText &flag) { return buildsArchitectures(context().settings.to, flag) == false; });
    return asksWhether ? Value::of(dropped == 0) : list(flags);
  }

  /// Programs are given as objects, and lists may be nested.
  Words commandWords(std::vector<Value> pending) {
    Words words;
    std::ranges::reverse(pending);
    while (!pending.empty() && steps < kMostSteps) {
      const Value next = std::move(pending.back());
      pending.pop_back();
      const Value *path = next.is(Kind::Dict) ? next.container->find("full_path") : nullptr;
      if (next.is(Kind::List))
        llvm::append_range(pending, llvm::reverse(itemsOf(next)));
      else
        words.push_back((path ? *path : next).toText());
    }
    return words;
  }

  /// A program that is found under one of several names, or a compiler.
  Value program(const Words &names) {
    const auto isNvcc = [](const TracedText &name) { return name.str() == "cuda" || name.str().ends_with("nvcc"); };
    const bool anyIsNvcc = llvm::any_of(names, isNvcc);
    const bool isNamedOnce = names.size() == 1 && names[0].str() != "cuda";
    return object({{"found", Value::of(names.empty() || !namesOtherVendor(names[0].str()))},
                   {"full_path", isNamedOnce ? Value::string(names[0])
                                 : anyIsNvcc ? Value::string("nvcc")
                                             : Value()},
                   {"version", anyIsNvcc ? toolkitVersion() : Value()},
                   {"get_id", Value::string(anyIsNvcc ? "nvcc" : "gcc")}});
  }

  void customCommand(const Words &words, const Words &inputs, Span origin) {
    Words expanded;
    for (const TracedText &word : words) {
      if (word.str() == "@INPUT@")
        llvm::append_range(expanded, inputs);
      else
        expanded.push_back(word.str().starts_with('@') ? TracedText::unknown() : word);
    }
    if (!expanded.empty())
      addCommand(folder_, origin, std::move(expanded));
  }

  Value runCommand(const Call &call) {
    const Words words = commandWords(call.positional);
    steps += 50;
    const ShellAnswer answer =
        words.empty() ? ShellAnswer{TracedText::unknown()} : answerPipeline(context(), folder_, {words});
    return object({{"stdout", Value::string(answer.output)},
                   {"returncode", answer.status ? Value::number(*answer.status) : Value()}});
  }

  void addProjectFlags(const Call &call, std::map<std::string, Words> &byLanguage) {
    const Value flags = list(call.positional);
    for (const TracedText &language : wordsOf(call["language"]))
      llvm::append_range(byLanguage[language.str()], wordsOf(isInDoubt() ? doubted(Value::none(), flags) : flags));
  }

  void enter(const Value &name) {
    const llvm::SaveAndRestore inner(folder_, folder_ / name.text.str());
    if (context().files.isFile(folder_ / "meson.build"))
      runFile(folder_ / "meson.build", scope_);
  }

  /// The functions that return nothing of use.
  void perform(llvm::StringRef name, const Call &call) {
    if (name == "project")
      meson::setOptions(settings_.options, call["default_options"]);
    else if (name == "option")
      declareOption(call);
    else if (name == "subdir")
      enter(call(0));
    else if (name == "subdir_done")
      leave();
    else if (name == "error")
      refuse();
    else if (name == "set_variable")
      scope_.variables[call(0).text.str()] = {isInDoubt() ? Value() : call(1)};
    else if (name.starts_with("add_") && name.ends_with("_arguments"))
      addProjectFlags(call, name.contains("link") ? settings_.linkFlags : settings_.compileFlags);
    else if (name == "custom_target")
      customCommand(commandWords({call["command"]}), paths({call["input"]}), call.span);
  }

  Value callSymbol(const std::string &name, const Call &call) override {
    const std::string first = call(0).text.str();
    if (name == "get_option")
      return option(first);
    if (name == "files" || name == "include_directories")
      return list(paths(call.positional));
    if (name == "join_paths")
      return Value::string(join(wordsOf(list(call.positional)), "/"));
    if (name == "dependency")
      return dependency(call);
    if (declaresTarget(name) && !call.positional.empty())
      return target(name, call);
    if (name == "run_command")
      return runCommand(call);
    if (name == "add_languages")
      return Value::of(true);
    if (name == "import")
      return Value::symbol(first);
    if (name == "declare_dependency")
      return object({{"found", Value::of(true)},
                     {"compile_args", call["compile_args"]},
                     {"link_args", call["link_args"]},
                     {"dependencies", list(std::vector{call["dependencies"], call["link_with"], call["link_whole"]})},
                     {"sources", list(paths({call["sources"]}))},
                     {"include_directories", list(paths({call["include_directories"]}))}});
    if (name == "find_program" || name == "meson.get_compiler")
      return program(wordsOf(list(call.positional)));
    if (name == "generator")
      return object({{"command", list(commandWords({call(0), call["arguments"]}))}});
    if (name.starts_with("meson.") && name.find("source_") != std::string::npos)
      return Value::string((name.ends_with("_dir") ? folder_ : topFile().parent()).str());
    if (name.ends_with("_machine.system") || name.ends_with("_machine.cpu_family"))
      return Value::string(name.ends_with("system") ? "linux" : "x86_64");
    // Meson's CUDA module leaves out what the toolkit cannot build.
    if (name.ends_with("nvcc_arch_flags"))
      return list(Words{TracedText("-gencode"), TracedText::unknown()});
    perform(name, call);
    return Value::unknown(call.span);
  }

  Value callMethod(const Value &receiver, const std::string &name, const Call &call) override {
    if (name == "version_compare")
      return Value::of(meets(receiver.toText(), call(0).toText()));
    if (name == "to_string" || name == "to_int")
      return {name == "to_int" ? Kind::Number : Kind::String, receiver.toText()};
    if (name == "has_argument" || name == "get_supported_arguments")
      return supported(call, name == "has_argument");
    if (name == "find_library")
      return library(call);
    if (receiver.isKnownString() && llvm::is_contained({"enabled", "disabled", "auto", "allowed"}, name)) {
      if (!receiver.setting.empty())
        offer(receiver.setting, TracedText("enabled"));
      return Value::of(name == "allowed" ? receiver.text.str() != "disabled" : receiver.text.str() == name);
    }
    const Value *member = !receiver.is(Kind::Dict) ? nullptr
                                                   : receiver.container->find(name == "process" ? "command"
                                                                              : name == "path"  ? "full_path"
                                                                                                : name);
    if (!member)
      return Value::unknown(call.span);
    if (name == "process")
      for (const TracedText &input : paths(call.positional))
        customCommand(wordsOf(*member), {input}, call.span);
    return name == "process" ? Value::none() : *member;
  }

  Path folder_;
  python::Scope &scope_ = newScope(nullptr);
  meson::ProjectSettings settings_;
};

/// Only a top file does.
bool startsWithProject(llvm::StringRef text) {

  while ((text = text.ltrim()).starts_with('#'))
    text = text.split('\n').second;
  return text.consume_front("project") && text.ltrim().starts_with('(');
}

} // namespace

Reading readMeson(const BuildContext &context) {
  Reading reading;
  for (const Path file : context.inventory.files)
    if (file.name() == "meson.build" && startsWithProject(context.files.text(file)))
      python::explore(context, file, [](const auto &setup) { return std::make_unique<MesonProject>(setup); }, reading);
  return reading;
}

} // namespace culift
