# One process gets all the files, since each run reads the whole project.
- id: culift
  name: culift check
  description: Report what the CUDA upgrade breaks
  entry: culift check
  language: python
  require_serial: true
  files: &files |
    (?x)
    \.(cu|cuh|c|cc|cp|cpp|cxx|c\+\+|C|h|hh|hpp|hxx|h\+\+|H|inl|ipp|tpp|tcc|inc|cui|ptx)$
    | \.(mk|mak|make|cmake|in|am|ac|sh|bash|vcxproj|props|o|a|so(\.[0-9.]+)?|cubin|fatbin)$
    | (^|/)((GNU)?[Mm]ake(file)?([._-][^/]*)?|CMakeLists\.txt|CMakePresets\.json|setup\.py)$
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
