#include "remote/mpi/library/operations.h"

#include <algorithm>

GANTRY_MPI_OBJECT(op, 2048)
ompi_mpi_op_null, ompi_mpi_op_max, ompi_mpi_op_min, ompi_mpi_op_sum, ompi_mpi_op_prod,
    ompi_mpi_op_land, ompi_mpi_op_band, ompi_mpi_op_lor, ompi_mpi_op_bor, ompi_mpi_op_lxor,
    ompi_mpi_op_bxor, ompi_mpi_op_maxloc, ompi_mpi_op_minloc, ompi_mpi_op_replace,
    ompi_mpi_op_no_op;

namespace gantry::mpi {

struct Operation {
  MPI_User_function* function = nullptr;
  bool commutes = false;
  /// For an MPI::Op, whose `function` takes this as a fifth argument.
  MPI_User_function* bound = nullptr;
};
using Operations = Handles<MPI_Op, Operation>;

Reduction::Reduction(MPI_Op op, MPI_Datatype type, MPI_Aint count)
    : op_(op),
      handle_(type),
      count_(count),
      type_(datatype(type)),
      own_(the<Operations>().find(op)) {
  require(own_ || (type_->combine && type_->combine(op, nullptr, nullptr, 0)), MPI_ERR_OP,
          "the operation is not defined for the datatype");
}

void Reduction::apply(const Packed& left, Packed& right) const {
  if (right.empty()) return;
  if (type_->is_dense() && type_->true_lower == 0) {
    apply_to_items(const_cast<std::byte*>(left.data()), right.data());
    return type_->clear_padding(right);
  }
  // Operations expect the items as they lie in the program's memory, with their gaps.
  const MPI_Aint reach = (count_ - 1) * type_->extent();
  const MPI_Aint lowest = std::min(type_->lower, type_->true_lower) + std::min<MPI_Aint>(reach, 0);
  const MPI_Aint highest = std::max(type_->upper, type_->true_upper) + std::max<MPI_Aint>(reach, 0);
  Packed left_space(highest - lowest), right_space(highest - lowest);
  std::byte* left_items = left_space.data() - lowest;
  std::byte* right_items = right_space.data() - lowest;
  Buffer(left_items, count_, handle_).unpack(left);
  Buffer(right_items, count_, handle_).unpack(right);
  apply_to_items(left_items, right_items);
  Buffer(right_items, count_, handle_).pack(right.data());
}

void Reduction::apply_to_items(void* left, void* right) const {
  int count = static_cast<int>(count_);
  MPI_Datatype type = handle_;
  if (!own_) {
    type_->combine(op_, left, right, count_);
  } else if (own_->bound) {
    using Intercept = void(void*, void*, int*, MPI_Datatype*, MPI_User_function*);
    // Through void (*)(), which stands for any function.
    const auto intercept =
        reinterpret_cast<Intercept*>(reinterpret_cast<void (*)()>(own_->function));
    intercept(left, right, &count, &type, own_->bound);
  } else {
    own_->function(left, right, &count, &type);
  }
}

}  // namespace gantry::mpi

using namespace gantry::mpi;

int MPI_Op_create(MPI_User_function* function, int commute, MPI_Op* op) {
  return call(__func__, [&] {
    require(function != nullptr, MPI_ERR_ARG, "the function is a null pointer");
    *op = the<Operations>().add(std::make_shared<Operation>(function, commute != 0));
  });
}

int MPI_Op_free(MPI_Op* op) {
  return call(__func__, [&] {
    require(the<Operations>().remove(*op), MPI_ERR_OP,
            "the operation is null, freed or predefined");
    *op = MPI_OP_NULL;
  });
}

int MPI_Op_commutative(MPI_Op op, int* commute) {
  return call(__func__, [&] {
    const auto own = the<Operations>().find(op);
    *commute = !own || own->commutes;
  });
}

int MPI_Reduce_local(const void* inbuf, void* inoutbuf, int count, MPI_Datatype type, MPI_Op op) {
  return call(__func__, [&] {
    const Buffer result(inoutbuf, count, type);
    Packed right = result.packed();
    Reduction(op, type, count).apply(Buffer(inbuf, count, type).packed(), right);
    result.unpack(right);
  });
}

/// Open MPI's C++ headers call this from MPI::Op::Init.
extern "C" void ompi_op_set_cxx_callback(MPI_Op op, MPI_User_function* bound) {
  call("MPI::Op::Init", [&] { the<Operations>().find(op)->bound = bound; });
}
