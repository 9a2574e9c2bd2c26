# One process gets all the files, since each run reads the whole project. `stages` is left out and `system` is kept,
# because their newer spellings would shut out every pre-commit before 3.2 and 4.4.
- id: culift
  name: culift check
  description: Report what the CUDA upgrade breaks
  entry: culift check
  language: python
  require_serial: true
  files: &files |
    (?ix)
    \.(cu|cuh|c|cc|cp|cpp|cxx|c\+\+|h|hh|hpp|hxx|h\+\+|inl|ipp|tpp|tcc|inc|cui|ptx)$
    | \.(mk|mak|make|cmake|in|am|ac|m4|sh|bash|sbatch|slurm|pbs|vcxproj|props|o|a|so(\.[0-9.]+)?|cubin|fatbin)$
    | (^|/)((GNU)?make(file)?([._-][^/]*)?|CMakeLists\.txt|CMake(User)?Presets\.json|setup\.py)$
    | (^|/)(meson\.build|meson_options\.txt|meson\.options|configure|compile_commands\.json)$
    | (^|/)\.culift\.yaml$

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
