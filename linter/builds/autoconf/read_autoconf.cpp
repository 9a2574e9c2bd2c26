#include "builds/autoconf/read_autoconf.h"

#include "builds/autoconf/configure_script.h"
#include "builds/command/programs.h"
#include "builds/make/read_make.h"
#include "builds/plain_values.h"
#include "builds/shell/interpreter.h"

#include <unordered_set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {

namespace autoconf {

namespace {

/// Over all configurations of a project.
constexpr size_t kMostConfigures = 50;
constexpr size_t kMostMakefilesRead = 200;
constexpr size_t kMostWork = size_t{1} << 28;
constexpr size_t kLargestMakefile = size_t{16} << 20;

/// What every configure script sets and substitutes.
constexpr std::string_view kStandardVariables =
    "CC=cc CXX=c++ CPP=cpp AR=ar RANLIB=ranlib SHELL=/bin/sh AWK=awk SED=sed GREP=grep EGREP=egrep OBJEXT=o EXEEXT= "
    "CFLAGS= CXXFLAGS= CPPFLAGS= LDFLAGS= LIBS= DEFS= SET_MAKE= LIBTOOL=libtool prefix=/usr/local srcdir=. builddir=. "
    "host=x86_64-pc-linux-gnu host_os=linux-gnu host_cpu=x86_64 build_os=linux-gnu build_cpu=x86_64";

/// Turns a template into the makefile that configure and automake would make of it, as far as nvcc is concerned.
class Substitution {
public:
  Substitution(const BuildContext &context, Path top, const ConfigureScript &script, const shell::Interpreter &shell)
      : context_(context), top_(top), script_(script) {
    for (const TracedText &setting : splitAt(TracedText(kStandardVariables)))
      values_[setting.str().substr(0, setting.str().find('='))];
    for (const std::string &name : script.substituted)
      values_[name];
    for (auto &[name, value] : values_)
      value = replaceAll(shell.variable(name).value_or(TracedText()), "\n", TracedText(" "));
    for (const char *name : {"top_srcdir", "top_builddir", "abs_top_srcdir", "abs_top_builddir"})
      values_[name] = TracedText(top.str());
    conditional_ = [&shell](const std::string &name) { return shell.variable(name); };
  }

  TracedText operator()(const TracedText &text, Path makefile) const {
    const bool isAutomake = makefile.extension() == ".am";
    TracedText result;
    if (isAutomake && text.origin().file == makefile)
      for (const auto &[name, value] : values_)
        result += TracedText(name + " = ") + value + TracedText("\n");
    for (size_t start = 0, end = 0; start < text.size() && result.size() < kLargestMakefile; start = end) {
      end = std::min(text.str().find('\n', start), text.size() - 1) + 1;
      const TracedText line = substituted(text.substr(start, end - start));
      result += isAutomake && line.str().starts_with("if ") ? automakeCondition(line) : withTemplateIncluded(line);
    }
    return isAutomake && text.origin().file == makefile ? result + automakeRules(text) : result;
  }

private:
  TracedText substituted(const TracedText &line) const {
    const std::string &source = line.str();
    TracedText result;
    size_t copied = 0;
    for (size_t at = source.find('@'); at != std::string::npos && result.size() < kLargestMakefile;
         at = source.find('@', at + 1)) {
      const size_t end = source.find('@', at + 1);
      const std::string name = source.substr(at + 1, end - at - 1);
      if (end == std::string::npos || !isName(name))
        continue;
      const auto found = values_.find(name);
      result.appendPart(line, copied, at - copied);
      result += found != values_.end() ? found->second : conditional_(name).value_or(TracedText::unknown());
      copied = (at = end) + 1;
    }
    result.appendPart(line, copied);
    return result;
  }

  TracedText automakeCondition(const TracedText &line) const {
    llvm::StringRef name = llvm::StringRef(line.str()).drop_front(strlen("if ")).split('#').first.trim();
    const bool isNegated = name.consume_front("!");
    const TracedText mark = conditional_(name.str() + (isNegated ? "_FALSE" : "_TRUE")).value_or(TracedText::unknown());
    return TracedText(fmt::format("ifeq ({},)\n", mark.isKnown() && !mark.empty() ? "off" : mark.str()), line.origin());
  }

  /// `include settings.mk` reads settings.mk.in, if configure makes the one from the other.
  TracedText withTemplateIncluded(const TracedText &line) const {
    const TracedText written = trim(line);
    if (!llvm::StringRef(written.str()).ltrim("-s").starts_with("include "))
      return line;
    for (const std::string &output : script_.outputs)
      if (written.str().ends_with((top_ / output).name()) && context_.files.isFile(top_ / (output + ".in")))
        return written + TracedText(".in\n");
    return line;
  }

  /// The objects of each program's CUDA sources, and a link that is not modelled in full.
  static TracedText automakeRules(const TracedText &text) {
    const bool usesLibtool =
        text.str().find(".cu.lo") != std::string::npos || text.str().find("%.lo") != std::string::npos;
    TracedText rules("\n.SUFFIXES: .cu .o .lo\n");
    std::set<std::string> seen;
    for (const TracedText &word : splitAt(text, " \t\r\n+=")) {
      llvm::StringRef name = word.str();
      if (!isName(name) || !name.consume_back("_SOURCES") || !seen.insert(name.str()).second)
        continue;
      rules +=
          TracedText(fmt::format("all: {0}.linked\n{0}.linked: $(patsubst %.cu,%.{1},$(filter %.cu,$({0}_SOURCES)))\n"
                                 "\tc++ {2} $^ $({0}_LDFLAGS) $({0}_LDADD) $({0}_LIBADD) $(LDADD) $(LIBS) -o $@\n",
                                 name.str(), usesLibtool ? "lo" : "o", TracedText::kUnknown),
                     word.origin());
    }
    return rules;
  }

  const BuildContext &context_;
  Path top_;
  const ConfigureScript &script_;
  std::map<std::string, TracedText> values_;
  std::function<std::optional<TracedText>(const std::string &)> conditional_;
};

bool mentionsCuda(llvm::StringRef text) {
  return text.contains_insensitive("cuda") || text.contains_insensitive("nvcc") || text.contains(".cu");
}

/// The project's own macros about CUDA. aclocal.m4 is only a copy.
std::vector<Path> macroFilesOf(const BuildContext &context, Path top) {
  std::vector<Path> found;
  for (const Path file : context.inventory.files)
    if (file.extension() == ".m4" && file.isWithin(top) && file.name() != "aclocal.m4" &&
        !file.name().starts_with("lt") && file.name() != "libtool.m4" && mentionsCuda(context.files.text(file)))
      found.push_back(file);
  return found;
}

/// A Makefile.in beside a Makefile.am is generated, and no place for a fix.
std::vector<Path> templatesOf(const BuildContext &context, Path top, const ConfigureScript &script) {
  std::vector<Path> found;
  for (const std::string &output : script.outputs)
    for (const char *extension : {".am", ".in"}) {
      // "Makefile:rules.in" names its template. One in another folder would be read from the wrong place.
      const auto [made, named] = llvm::StringRef(output).split(':');
      const Path file = top / (named.empty() ? output + extension : named.str());
      if (!made.contains_insensitive("makefile") || !context.files.isFile(file) ||
          file.parent() != (top / made).parent())
        continue;
      if (const llvm::StringRef text = context.files.text(file); mentionsCuda(text) || text.contains("include "))
        found.push_back(file);
      break;
    }
  return found;
}

void readProject(const BuildContext &context, Path configure, Reading &reading) {
  const Path top = configure.parent();
  const ConfigureScript script = expandConfigure(context.files, configure, macroFilesOf(context, top));
  llvm::append_range(reading.gaps, script.gaps);
  const std::vector<Path> templates = templatesOf(context, top, script);
  std::set<std::pair<std::string, std::vector<Setting>>> seen;
  size_t count = 0, work = 0;
  bool compilesCuda = false;
  Environment environment;
  for (const std::string &name : script.checkResults)
    environment[name] = TracedText::unknown(Span::whole(configure));
  const bool triedAll = exploreConfigurations(context, [&](const Configuration &configuration) {
    shell::Interpreter shell(context, top, environment, Span::whole(configure));
    shell.run(replaceAll(TracedText(kStandardVariables), " ", TracedText("\n")));
    for (const Switch &option : configuration.switches)
      shell.run(TracedText(option.name + "=") + option.value);
    shell.run(script.shell);
    if (count == 0)
      llvm::append_range(reading.gaps, shell.record().gaps);
    const Substitution substitute(context, top, script, shell);
    ++count;
    Branches branches{.switches = script.options,
                      .isLast = count == kMostConfigures || count * templates.size() >= kMostMakefilesRead};
    for (const Path file : templates) {
      Reading made = readMakefile(context, file, [&](const TracedText &text) { return substitute(text, file); }, work);
      reading.filesRead[file].merge(made.filesRead[file]);
      reading.filesRead[file].insert(configure);
      if (count == 1)
        llvm::append_range(reading.gaps, made.gaps);
      for (Command &command : made.commands) {
        const Condition inner = command.condition;
        command.condition = configuration.condition(inner);
        if (runsNvcc(command.words))
          branches.nvccCommands.insert(command.origin);
        if (seen.emplace(identityOf(command), inner.settings).second)
          reading.commands.push_back(std::move(command));
      }
    }
    branches.isLast |= work > kMostWork;
    compilesCuda |= !branches.nvccCommands.empty();
    return branches;
  });
  if (compilesCuda && !triedAll)
    reading.gaps.push_back(
        {Span::whole(configure),
         fmt::format("not every option was tried: the limits are {} configurations and {} makefiles for all of them, "
                     "with {} MiB of expansions",
                     kMostConfigures, kMostMakefilesRead, kMostWork >> 20)});
}

} // namespace

} // namespace autoconf

Reading readAutoconf(const BuildContext &context) {
  Reading reading;
  for (const Path file : context.inventory.files)
    if ((file.name() == "configure.ac" || file.name() == "configure.in") &&
        (autoconf::mentionsCuda(context.files.text(file)) || llvm::any_of(context.inventory.files, [&](Path source) {
           return source.extension() == ".cu" && source.isWithin(file.parent());
         })))
      autoconf::readProject(context, file, reading);
  return reading;
}

} // namespace culift
