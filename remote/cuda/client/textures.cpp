// Arrays, and the textures and surfaces over them.
#include "remote/cuda/client/api.h"

namespace gantry::cuda::client {
namespace {

ArrayShape shape_of(const cudaChannelFormatDesc& channel, cudaExtent extent, unsigned flags = 0) {
  if (channel.f > cudaChannelFormatKindNone) refuse("A normalised, packed or compressed format");
  constexpr cudaError_t kWrong = cudaErrorInvalidChannelDescriptor;
  const std::array bits{channel.x, channel.y, channel.z, channel.w};
  const auto channels = std::ranges::count(bits, channel.x);
  require(channel.f != cudaChannelFormatKindNone &&
              std::count(bits.begin() + channels, bits.end(), 0) == 4 - channels,
          kWrong);
  // By kind, for 8, 16 and 32 bits.
  constexpr std::uint32_t kFormats[3][3] = {
      {CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT32},
      {CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT32},
      {0, CU_AD_FORMAT_HALF, CU_AD_FORMAT_FLOAT}};
  require(channel.x == 8 || channel.x == 16 || channel.x == 32, kWrong);
  const ArrayShape shape{extent.width,
                         extent.height,
                         extent.depth,
                         kFormats[channel.f][channel.x / 16],
                         static_cast<std::uint32_t>(channels),
                         flags};
  require(shape.element_bytes() != 0, kWrong);
  return shape;
}

Array array_here(cudaArray_const_t handle) {
  const Array array = look_up(tables().arrays, word_of(handle));
  require(array.device == &current_device(), cudaErrorInvalidResourceHandle);
  return array;
}

/// Fills in where the texture's data is, and gives the format of its elements.
cudaChannelFormatDesc locate(const cudaResourceDesc& resource, request::CreateTexture& texture) {
  if (resource.resType == cudaResourceTypeMipmappedArray) refuse("A mipmapped texture");
  if (resource.resType == cudaResourceTypeArray) {
    texture.data.array = word_of(resource.res.array.array);
    return array_here(resource.res.array.array).channel;
  }
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& linear = resource.res.linear;
    texture.data.address = word_of(linear.devPtr);
    texture.shape = shape_of(linear.desc, {});
    texture.shape.width = linear.sizeInBytes / texture.shape.element_bytes();
    return linear.desc;
  }
  const auto& rows = resource.res.pitch2D;
  require(resource.resType == cudaResourceTypePitch2D && rows.height > 0);
  texture.data = {word_of(rows.devPtr), rows.pitchInBytes};
  texture.shape = shape_of(rows.desc, {rows.width, rows.height, 0});
  return rows.desc;
}

}  // namespace

cudaChannelFormatDesc api::create_channel(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

void api::allocate_array(cudaArray_t* array, const cudaChannelFormatDesc* channel, size_t width,
                         size_t height, unsigned flags) {
  allocate_3d_array(array, channel, {width, height, 0}, flags);
}

void api::allocate_3d_array(cudaArray_t* array, const cudaChannelFormatDesc* channel,
                            cudaExtent extent, unsigned flags) {
  require(array && channel);
  // The runtime's flags are the driver's.
  if (flags & ~kForwardedArrayFlags) refuse("A sparse array, or one for graphics,");
  Device& device = current_device();
  const request::CreateArray create{{}, new_id(), shape_of(*channel, extent, flags)};
  with_room_made(device, [&] { return device.link().ask(create); });
  *array = pointer_to<cudaArray_t>(create.id);
  const auto lock = lock_tables();
  tables().arrays[create.id] = {&device, create.shape, *channel};
}

void api::free_array(cudaArray_t array) {
  if (!array) return;
  Device& device = *look_up(tables().arrays, word_of(array)).device;
  device.wait(request::Wait::kDevice);
  take_out(tables().arrays, word_of(array));
  device.link().post(request::DestroyArray{{}, word_of(array)});
}

void api::array_info(cudaChannelFormatDesc* channel, cudaExtent* extent, unsigned* flags,
                     cudaArray_t handle) {
  const Array array = look_up(tables().arrays, word_of(handle));
  if (channel) *channel = array.channel;
  if (extent) *extent = {array.shape.width, array.shape.height, array.shape.depth};
  if (flags) *flags = array.shape.flags;
}

void api::array_channel(cudaChannelFormatDesc* channel, cudaArray_const_t array) {
  output(channel) = look_up(tables().arrays, word_of(array)).channel;
}

void api::create_texture(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                         const cudaTextureDesc* settings, const cudaResourceViewDesc* view) {
  require(texture && resource && settings);
  if (view) refuse("A texture with a resource view");
  request::CreateTexture create{};
  const cudaChannelFormatDesc channel = locate(*resource, create);
  const bool has_integers = channel.f != cudaChannelFormatKindFloat;
  const bool reads_integers = has_integers && settings->readMode == cudaReadModeElementType;
  require(!reads_integers || settings->filterMode != cudaFilterModeLinear ||
              resource->resType == cudaResourceTypeLinear,
          cudaErrorInvalidFilterSetting);
  require(!has_integers || reads_integers || channel.x < 32, cudaErrorInvalidNormSetting);
  std::ranges::copy(settings->addressMode, create.address_modes.begin());
  std::ranges::copy(settings->borderColor, create.border.begin());
  create.filter = settings->filterMode;
  create.anisotropy = settings->maxAnisotropy;
  create.flags =
      (reads_integers ? CU_TRSF_READ_AS_INTEGER : 0) |
      (settings->normalizedCoords ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
      (settings->sRGB ? CU_TRSF_SRGB : 0) |
      (settings->disableTrilinearOptimization ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0) |
      (settings->seamlessCubemap ? CU_TRSF_SEAMLESS_CUBEMAP : 0);
  Device& device = current_device();
  *texture = device.link().ask(create).value;
  const auto lock = lock_tables();
  device.context.textures[*texture] = {*resource, *settings};
}

void api::destroy_texture(cudaTextureObject_t texture) {
  if (texture == 0) return;
  take_out(current_device().context.textures, texture, cudaErrorInvalidValue);
  current_device().link().post(request::DestroyTexture{{}, texture});
}

void api::texture_resource(cudaResourceDesc* resource, cudaTextureObject_t texture) {
  output(resource) =
      look_up(current_device().context.textures, texture, cudaErrorInvalidValue).resource;
}

void api::texture_settings(cudaTextureDesc* settings, cudaTextureObject_t texture) {
  output(settings) =
      look_up(current_device().context.textures, texture, cudaErrorInvalidValue).settings;
}

void api::create_surface(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  require(surface && resource && resource->resType == cudaResourceTypeArray);
  Device& device = *array_here(resource->res.array.array).device;
  *surface =
      device.link().ask(request::CreateSurface{{}, word_of(resource->res.array.array)}).value;
  const auto lock = lock_tables();
  device.context.surfaces[*surface] = *resource;
}

void api::destroy_surface(cudaSurfaceObject_t surface) {
  if (surface == 0) return;
  take_out(current_device().context.surfaces, surface, cudaErrorInvalidValue);
  current_device().link().post(request::DestroySurface{{}, surface});
}

void api::surface_resource(cudaResourceDesc* resource, cudaSurfaceObject_t surface) {
  output(resource) = look_up(current_device().context.surfaces, surface, cudaErrorInvalidValue);
}

}  // namespace gantry::cuda::client
