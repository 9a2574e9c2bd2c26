# One process gets all the files, since each run reads the whole project. `stages` is left out and `system` is kept,
# because their newer spellings would shut out every pre-commit before 3.2 and 4.4.
- id: culift
  name: culift check
  description: Report what the CUDA upgrade breaks
  entry: culift check
  language: python
  require_serial: true
  # Written by: culift generate hook-files
  files: &files |
    (?ix)(^|/)(
      [^/]*\.(cu|cuh|c|cc|cp|cpp|cxx|c\+\+|h|hh|hpp|hxx|h\+\+|inl|ipp|tpp|tcc|inc|cui|ptx|in)
      | [^/]*\.(o|a|so(\.[0-9.]+)?|cubin|fatbin) | \.culift\.yaml
      | Makefile | makefile | GNUmakefile | makefile[^/]* | [^/]*\.mk | [^/]*\.mak | [^/]*\.make | [^/]*\.am | make | make[\._-][^/]* | gnumakefile[^/]*
      | [^/]*\.sh | [^/]*\.bash | [^/]*\.sbatch | [^/]*\.slurm | [^/]*\.pbs
      | CMakeLists\.txt | [^/]*\.cmake | [^/]*\.cmake\.in | cmake[^/]*presets\.json
      | setup\.py | [^/]*\.py
      | [^/]*\.pyx | [^/]*\.pxd | [^/]*\.pxi
      | [^/]*dockerfile[^/]* | [^/]*containerfile[^/]*
      | [^/]*\.yml | [^/]*\.yaml
      | meta\.yaml
      | [^/]*requirements[^/]*\.txt | [^/]*requirements[^/]*\.in | constraints[^/]*\.txt | pyproject\.toml | pixi\.toml
      | meson\.build | meson_options\.txt | meson\.options
      | configure\.ac | [^/]*\.ac | configure | configure\.in | [^/]*\.m4
      | [^/]*\.vcxproj | [^/]*\.props | [^/]*\.targets
      | build | [^/]*\.bazel | [^/]*\.bzl | \.bazelrc | sconstruct | sconscript | xmake\.lua | premake[^/]*\.lua | [^/]*\.pro | [^/]*\.pri | build\.rs | mex[^/]*\.xml | nvcc[^/]*\.xml | [^/]*compile[^/]*\.m | [^/]*build[^/]*\.m | [^/]*mex[^/]*\.m | makevars[^/]* | justfile | wscript | [^/]*\.gyp | jamfile | jamroot | build\.gradle | rakefile
      | compile_commands\.json
    )$

- id: culift-fix
  name: culift fix
  description: Apply the safe fixes for the CUDA upgrade
  entry: culift fix
  language: python
  require_serial: true
  files: *files

- id: culift-system
  name: culift check
  description: Report what the CUDA upgrade breaks, with the culift that is on PATH
  entry: culift check
  language: system
  require_serial: true
  files: *files
