add_subdirectory(cuda)
add_subdirectory(mpi)

set(generated "${CMAKE_CURRENT_BINARY_DIR}/protocol/messages.pb")
add_custom_command(OUTPUT "${generated}.cc" "${generated}.h"
  COMMAND protobuf::protoc "--proto_path=${PROJECT_SOURCE_DIR}" "--cpp_out=${PROJECT_BINARY_DIR}"
    remote/protocol/messages.proto
  DEPENDS protocol/messages.proto)

set_source_files_properties("${generated}.cc" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

gantry_library(gantry_remote ADD "${generated}.cc"
  LINK gantry_engine gantry_cuda_record absl::cleanup protobuf::libprotobuf-lite zstd::libzstd_shared)
# As a system folder, so that generated code is neither warned about nor tidied.
target_include_directories(gantry_remote SYSTEM PUBLIC "${PROJECT_BINARY_DIR}")
