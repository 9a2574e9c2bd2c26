#include "builds/python/read_setup_py.h"

#include "builds/capabilities.h"

#include "builds/python/standard_library.h"
#include "builds/target_machine.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {

namespace python {

namespace {

using Kind = Value::Kind;

void appendPrefixed(Words &words, std::string_view prefix, const Value &values) {
  for (const TracedText &value : wordsOf(values))
    words.push_back(TracedText(prefix) + value);
}

bool namesLoader(const Node &node) {
  return llvm::is_contained({"load", "load_inline", "CUDAExtension"}, node.text.str()) ||
         llvm::any_of(node.children, namesLoader);
}

class SetupScript : public StandardLibrary {
public:
  using StandardLibrary::StandardLibrary;

  void run() override {
    Scope &top = newScope(nullptr);
    runFile(topFile(), top);
    // setuptools would call these on a class that replaces one of its commands.
    for (const Value &method : std::vector(methods_))
      if (llvm::is_contained({"run", "build_extension", "build_extensions"}, method.text.str()))
        callFunction(method, {{}, {Value::symbol("self")}, {}});
    if (extensions_.empty())
      callLoaders(top);
    for (const Extension &extension : extensions_)
      build(extension);
  }

private:
  /// Its arguments are read at the end, since scripts go on changing the lists that they have passed.
  struct Extension {
    Value arguments;
    Span span;
    Branch branch = 0;
    bool usesTorch = false;
    bool hasUnknownArguments = false;

    Value operator[](std::string_view name) const {
      const Value *found = arguments.container->find(name);
      return found ? *found : Value::none();
    }
  };

  /// A module may leave it to its users to call the function that builds its extension.
  void callLoaders(const Scope &top) {
    std::vector<Value> functions = methods_;
    for (const Scope::Variable &variable : llvm::make_second_range(top.variables))
      functions.push_back(variable.value);
    for (const Value &function : functions)
      if (function.function && function.function->span.file == topFile() && namesLoader(*function.function))
        callFunction(function, {});
  }

  Value lookUp(const std::string &name) override {
    if (!name.starts_with("torch."))
      return StandardLibrary::lookUp(name);
    if (name == "torch.version.cuda")
      return Value::string(context().settings.to.str());
    if (name.ends_with(".CUDA_HOME"))
      return Value::string(kToolkitFolder);
    if (name == "torch.version.hip" || name.ends_with(".ROCM_HOME"))
      return Value::none();
    return name.ends_with(".IS_HIP_EXTENSION") || name.ends_with(".IS_WINDOWS") ? Value::of(false)
                                                                                : Value::symbol(name);
  }

  Value callSymbol(const std::string &name, const Call &call) override {
    // Images and wheels are often built on a machine without a GPU, which this variable stands for.
    if (name == "torch.cuda.is_available") {
      offer("CUDA_VISIBLE_DEVICES", {});
      return Value::of(!chosen("CUDA_VISIBLE_DEVICES"));
    }
    const bool isInline = name.ends_with("cpp_extension.load_inline");
    const bool isJustInTime = isInline || name.ends_with("cpp_extension.load");
    if (!isJustInTime && (!name.ends_with("Extension") || call(1, "sources").is(Kind::None)))
      return StandardLibrary::callSymbol(name, call);
    Value arguments = dict();
    for (const auto &[key, value] : call.keywords)
      store(arguments, Value::string(key), value);
    store(arguments, Value::string("name"), call(0, "name"));
    store(arguments, Value::string("sources"), isInline ? Value() : call(1, "sources"));
    extensions_.push_back({arguments, call.span, currentBranch(), isJustInTime || name.ends_with("CUDAExtension"),
                           call(2).is(Kind::Unknown)});
    return arguments;
  }

  /// `extra_compile_args` is one list for all sources, or a dictionary with one for each compiler.
  static Words extraFlags(const Extension &extension, bool forCuda) {
    Words flags = wordsOf(extension[forCuda ? "extra_cuda_cflags" : "extra_cflags"]);
    const Value extra = extension["extra_compile_args"];
    if (!extra.is(Kind::Dict))
      llvm::append_range(flags, wordsOf(extra));
    else
      for (const auto [key, value] : llvm::zip(extra.container->keys, extra.container->items))
        if (forCuda ? key.text.str() == "nvcc"
                    : llvm::is_contained({"cxx", "gcc", "g++", "c++", "unix"}, key.text.str()))
          llvm::append_range(flags, wordsOf(value));
    return splitShellWords(join(flags));
  }

  /// PyTorch adds its own architectures unless a flag names one. Without a list they are the machine's.
  void addTorchArchitectures(Words &flags) const {
    if (llvm::any_of(flags, [](const TracedText &flag) { return flag.str().find("arch") != std::string::npos; }))
      return;
    const Value list = environment("TORCH_CUDA_ARCH_LIST");
    llvm::append_range(flags, list.truth() == false ? Words{TracedText("-arch=native")}
                                                    : gencodeForCapabilities(list.toText()));
  }

  /// A build command of the script's own may do anything to an extension.
  bool isFullyKnown(const Extension &extension) const {
    const auto replacesBuild = [](const Value &method) { return method.text.str().starts_with("build_extension"); };
    return !extension.hasUnknownArguments && llvm::none_of(methods_, replacesBuild);
  }

  static bool hasNvccFlags(const Extension &extension) {
    const Value extra = extension["extra_compile_args"];
    return extra.is(Kind::Dict) && extra.container->find("nvcc");
  }

  Words compileFlags(const Extension &extension, bool forCuda) const {
    Words words = extraFlags(extension, forCuda);
    if (forCuda && extension.usesTorch)
      addTorchArchitectures(words);
    // setuptools itself compiles no CUDA, so without flags for nvcc the script has its own way to pass them.
    if (extension.usesTorch ? !isFullyKnown(extension) : forCuda && !hasNvccFlags(extension))
      words.push_back(TracedText::unknown());
    words.insert(words.begin(), TracedText(forCuda ? "nvcc" : "c++"));
    appendPrefixed(words, "-I", extension["include_dirs"]);
    appendPrefixed(words, "-I", extension["extra_include_paths"]);
    if (extension.usesTorch)
      words.push_back(TracedText("-I") + TracedText::unknown());
    if (const Value macros = extension["define_macros"]; macros.is(Kind::List))
      for (const Value &macro : macros.container->items)
        words.push_back(TracedText("-D") + join(wordsOf(macro), "="));
    return words;
  }

  void build(const Extension &extension) {
    const Words sources = wordsOf(extension["sources"]);
    const Path output = folder() / "build" / extension["name"].text.str();
    Words objects;
    const auto compile = [&](const TracedText &source, bool isCuda) {
      Words words = compileFlags(extension, isCuda);
      objects.emplace_back(fmt::format("{}.dir/{}.o", output.str(), objects.size()));
      llvm::append_range(words, Words{TracedText("-c"), source, TracedText("-o"), objects.back()});
      addCommand(folder(), extension.span, std::move(words), extension.branch);
    };
    const bool knowsCuda = extension.usesTorch || hasNvccFlags(extension);
    for (const TracedText &source : sources) {
      const llvm::StringRef name = source.str();
      if (name.ends_with(".cu") || !source.isKnown()) {
        if (knowsCuda || name.ends_with(".cu"))
          compile(source, true);
      } else if (name.ends_with(".cpp") || name.ends_with(".cc") || name.ends_with(".cxx") || name.ends_with(".c")) {
        compile(source, false);
      }
    }
    link(extension, objects, output);
  }

  /// PyTorch's own build command runs a device link only if it is asked to.
  bool lacksDeviceLink(const Extension &extension) const {
    const Value extra = extension["extra_compile_args"];
    const auto asksForRdc = [](const TracedText &flag) {
      return flag.str() == "-dc" || flag.str().starts_with("-rdc") || flag.str().starts_with("--relocatable");
    };
    return extension.usesTorch && llvm::any_of(extraFlags(extension, true), asksForRdc) &&
           extension["dlink"].truth() == false && extension["dlink_libraries"].truth() == false &&
           !(extra.is(Kind::Dict) && extra.container->find("nvcc_dlink")) && isFullyKnown(extension);
  }

  void link(const Extension &extension, const Words &objects, Path output) {
    Words words{TracedText("c++"), TracedText("-shared")};
    // Otherwise the link is not known in full.
    if (!lacksDeviceLink(extension))
      words.push_back(TracedText::unknown());
    llvm::append_range(words, objects);
    for (const char *name : {"extra_objects", "extra_link_args", "extra_ldflags"})
      appendPrefixed(words, "", extension[name]);
    appendPrefixed(words, "-L", extension["library_dirs"]);
    appendPrefixed(words, "-l", extension["libraries"]);
    llvm::append_range(words, Words{TracedText("-o"), TracedText(output.str() + ".so")});
    const size_t before = reading.commands.size();
    addCommand(folder(), extension.span, std::move(words), extension.branch);
    if (reading.commands.size() > before)
      reading.commands.back().makesExtension = true;
  }

  std::vector<Extension> extensions_;
};

bool isBuildScript(Path file, const Files &files) {
  if (file.extension() != ".py")
    return false;
  const llvm::StringRef text = files.text(file);
  if (file.name().find("setup") != std::string_view::npos || file.name() == "build.py")
    return text.contains_insensitive("cuda") || text.contains("nvcc");
  if (text.contains("nvcc") && (text.contains("subprocess") || text.contains("os.system") || text.contains("os.popen")))
    return true;
  return text.contains("cpp_extension") && (text.contains("extra_cuda_cflags") || text.contains("CUDAExtension(") ||
                                            text.contains("TORCH_CUDA_ARCH_LIST"));
}

} // namespace

} // namespace python

Reading readSetupPy(const BuildContext &context) {
  Reading reading;
  for (const Path file : context.inventory.files)
    if (python::isBuildScript(file, context.files))
      python::explore(
          context, file, [](const auto &setup) { return std::make_unique<python::SetupScript>(setup); }, reading);
  return reading;
}

} // namespace culift
