# The presets `address` and `thread`. CUDA code and the targets in GANTRY_UNSANITIZED keep their
# usual flags, and so come from the compiler cache.

if(GANTRY_SANITIZE)
  set(is_spared "$<IN_LIST:$<TARGET_PROPERTY:NAME>,${GANTRY_UNSANITIZED}>")
  set(flags -O1 -g1 -fsanitize=${GANTRY_SANITIZE} -fno-sanitize-recover=all -w)
  add_compile_options("$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:${is_spared}>>:${flags}>")
  add_link_options("$<$<NOT:${is_spared}>:-fsanitize=${GANTRY_SANITIZE}>")

  # Compiled in, since the environment does not reach a program on a node. Reports go to files,
  # because a test may expect a program to fail and never show what it printed.
  set(common "log_path='${PROJECT_BINARY_DIR}/reports/report':log_exe_name=1:print_stacktrace=1")
  # Protobuf's headers mark the spare room in its arrays, and its library, built without ASan, does
  # not. GDCM leaks when a damaged file makes it throw, in a process that only reads DICOM.
  # Fontconfig points to a pattern's parts by offsets, which LSan cannot follow; a lost pattern is
  # still reported. TSan cannot see TBB's locks, by which the imaging's threads take turns.
  file(CONFIGURE OUTPUT sanitizer_options.cpp @ONLY CONTENT [[
extern "C" {
const char* __asan_default_options() {
  return "@common@:verify_asan_link_order=0:detect_container_overflow=0";
}
const char* __lsan_default_suppressions() { return "leak:gdcm\nleak:FcPatternObject"; }
const char* __tsan_default_suppressions() { return "race:libtbb.so\nrace:gantry::imaging::"; }
const char* __ubsan_default_options() { return "@common@"; }
const char* __tsan_default_options() { return "@common@"; }
}
]])
  add_library(gantry_sanitizer_options OBJECT "${PROJECT_BINARY_DIR}/sanitizer_options.cpp")
  target_compile_options(gantry_sanitizer_options PRIVATE -fno-sanitize=all -fPIC)
endif()
