// What Open MPI's C++ headers leave to libmpi_cxx. Every program from mpicxx loads it, even one
// that makes only C calls. The rest of the bindings are inline, and come to the C calls.
#include <mpi.h>

// The names are Open MPI's.
// NOLINTBEGIN(readability-identifier-naming)

extern "C" [[noreturn]] void ompi_gantry_refuse(const char* name);

namespace MPI {

void* const BOTTOM = MPI_BOTTOM;
void* const IN_PLACE = MPI_IN_PLACE;
const char** ARGV_NULL = nullptr;
const char*** ARGVS_NULL = nullptr;
int mpi_errno = MPI_SUCCESS;

Intracomm COMM_WORLD(MPI_COMM_WORLD), COMM_SELF(MPI_COMM_SELF);
Comm_Null COMM_NULL;
Request REQUEST_NULL(MPI_REQUEST_NULL);
const Group GROUP_NULL(MPI_GROUP_NULL), GROUP_EMPTY(MPI_GROUP_EMPTY);
const Win WIN_NULL(MPI_WIN_NULL);
const Info INFO_NULL(MPI_INFO_NULL);
const File FILE_NULL(MPI_FILE_NULL);

// Errors stay fatal for a program that asks for exceptions.
const Errhandler ERRHANDLER_NULL(MPI_ERRHANDLER_NULL), ERRORS_ARE_FATAL(MPI_ERRORS_ARE_FATAL),
    ERRORS_RETURN(MPI_ERRORS_RETURN), ERRORS_THROW_EXCEPTIONS(MPI_ERRORS_ARE_FATAL);

const Op OP_NULL(MPI_OP_NULL), MAX(MPI_MAX), MIN(MPI_MIN), SUM(MPI_SUM), PROD(MPI_PROD),
    MAXLOC(MPI_MAXLOC), MINLOC(MPI_MINLOC), BAND(MPI_BAND), BOR(MPI_BOR), BXOR(MPI_BXOR),
    LAND(MPI_LAND), LOR(MPI_LOR), LXOR(MPI_LXOR), REPLACE(MPI_REPLACE);

const Datatype DATATYPE_NULL(MPI_DATATYPE_NULL), CHAR(MPI_CHAR), SIGNED_CHAR(MPI_SIGNED_CHAR),
    UNSIGNED_CHAR(MPI_UNSIGNED_CHAR), WCHAR(MPI_WCHAR), BYTE(MPI_BYTE), PACKED(MPI_PACKED),
    SHORT(MPI_SHORT), UNSIGNED_SHORT(MPI_UNSIGNED_SHORT), INT(MPI_INT), UNSIGNED(MPI_UNSIGNED),
    LONG(MPI_LONG), UNSIGNED_LONG(MPI_UNSIGNED_LONG), LONG_LONG(MPI_LONG_LONG),
    LONG_LONG_INT(MPI_LONG_LONG_INT), UNSIGNED_LONG_LONG(MPI_UNSIGNED_LONG_LONG), FLOAT(MPI_FLOAT),
    DOUBLE(MPI_DOUBLE), LONG_DOUBLE(MPI_LONG_DOUBLE), BOOL(MPI_CXX_BOOL), COMPLEX(MPI_CXX_COMPLEX),
    DOUBLE_COMPLEX(MPI_CXX_DOUBLE_COMPLEX), LONG_DOUBLE_COMPLEX(MPI_CXX_LONG_DOUBLE_COMPLEX),
    FLOAT_INT(MPI_FLOAT_INT), DOUBLE_INT(MPI_DOUBLE_INT), LONG_INT(MPI_LONG_INT), TWOINT(MPI_2INT),
    SHORT_INT(MPI_SHORT_INT), LONG_DOUBLE_INT(MPI_LONG_DOUBLE_INT), INTEGER(MPI_INTEGER),
    INTEGER1(MPI_INTEGER1), INTEGER2(MPI_INTEGER2), INTEGER4(MPI_INTEGER4), REAL(MPI_REAL),
    REAL2(MPI_DATATYPE_NULL), REAL4(MPI_REAL4), REAL8(MPI_REAL8),
    DOUBLE_PRECISION(MPI_DOUBLE_PRECISION), F_COMPLEX(MPI_COMPLEX),
    F_DOUBLE_COMPLEX(MPI_DOUBLE_COMPLEX), LOGICAL(MPI_LOGICAL), CHARACTER(MPI_CHARACTER),
    TWOREAL(MPI_2REAL), TWODOUBLE_PRECISION(MPI_2DOUBLE_PRECISION), TWOINTEGER(MPI_2INTEGER);

void InitializeIntercepts() {}

Comm::Comm() = default;
Comm::Comm(const Comm_Null& data) : Comm_Null(data) {}

void Datatype::Free() { MPI_Type_free(&mpi_datatype); }
void Win::Free() { MPI_Win_free(&mpi_win); }
void File::Close() { MPI_File_close(&mpi_file); }

Errhandler Comm::Create_errhandler(Errhandler_function*) {
  ompi_gantry_refuse("MPI::Comm::Create_errhandler");
}

Errhandler Win::Create_errhandler(Errhandler_function*) {
  ompi_gantry_refuse("MPI::Win::Create_errhandler");
}

Errhandler File::Create_errhandler(Errhandler_function*) {
  ompi_gantry_refuse("MPI::File::Create_errhandler");
}

int Comm::do_create_keyval(MPI_Comm_copy_attr_function*, MPI_Comm_delete_attr_function*,
                           Copy_attr_function*, Delete_attr_function*, void*, int&) {
  ompi_gantry_refuse("MPI::Comm::Create_keyval");
}

int Win::do_create_keyval(MPI_Win_copy_attr_function*, MPI_Win_delete_attr_function*,
                          Copy_attr_function*, Delete_attr_function*, void*, int&) {
  ompi_gantry_refuse("MPI::Win::Create_keyval");
}

int Datatype::do_create_keyval(MPI_Type_copy_attr_function*, MPI_Type_delete_attr_function*,
                               Copy_attr_function*, Delete_attr_function*, void*, int&) {
  ompi_gantry_refuse("MPI::Datatype::Create_keyval");
}

}  // namespace MPI

// NOLINTEND(readability-identifier-naming)

void ompi_mpi_cxx_op_intercept(void* invec, void* outvec, int* len, MPI_Datatype* datatype,
                               MPI_User_function* fn) {
  // Through void (*)(), which stands for any function.
  const auto bound = reinterpret_cast<MPI::User_function*>(reinterpret_cast<void (*)()>(fn));
  bound(invec, outvec, *len, MPI::Datatype(*datatype));
}
