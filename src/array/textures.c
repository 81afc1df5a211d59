/* Copies between arrays and textures, on the device. */
#include "core/error.h"

#include <foil/foil.h>

/* Array types number the numbers as foil_scalar does. */
_Static_assert((int)FOIL_U8 == FOIL_SCALAR_UCHAR && (int)FOIL_F32 == FOIL_SCALAR_FLOAT, "scalars");

static foil_status upload(foil_texture *texture, const foil_array *array) {
    const int size = foil_format_get_info(foil_texture_get_info(texture)->format)->size;
    foil_array *dense = NULL;
    if (!foil_array_is_contiguous(array) || foil_array_offset(array) % size != 0) {
        TRY(foil_array_clone(array, &dense));
        array = dense;
    }
    const foil_status status = foil_texture_copy_from_buffer(texture, foil_array_buffer(array),
                                                             foil_array_offset(array), NULL);
    foil_array_release(dense);
    return status;
}

foil_status foil_texture_from_array(const foil_array *array, const foil_texture_desc *desc,
                                    foil_texture **texture) {
    if (!texture)
        return core_null(__func__, "the result's address");
    *texture = NULL;
    if (!array)
        return core_null(__func__, "the array");
    foil_texture_desc sized = desc ? *desc : (foil_texture_desc){0};
    sized.data = NULL;
    TRY(foil_texture_desc_for_shape(foil_array_shape(array), (foil_scalar)foil_array_type(array),
                                    &sized));
    TRY(foil_texture_create(foil_array_device(array), &sized, texture));
    const foil_status status = upload(*texture, array);
    if (status != FOIL_OK) {
        foil_texture_release(*texture);
        *texture = NULL;
    }
    return status;
}

foil_status foil_texture_to_array(foil_texture *texture, int64_t level, foil_array **array) {
    if (!array)
        return core_null(__func__, "the result's address");
    *array = NULL;
    if (!texture)
        return core_null(__func__, "the texture");
    const foil_texture_info *info = foil_texture_get_info(texture);
    const foil_transfer_desc whole = {.region = foil_texture_level(texture, level)};
    if (whole.region.width == 0)
        return core_fail(FOIL_ERROR_INVALID,
                         "%s: there is no mipmap level %lld; the texture has %lld, from 0",
                         __func__, (long long)level, (long long)info->levels);
    TRY(foil_array_create(foil_texture_device(texture),
                          (foil_type)foil_format_get_info(info->format)->scalar,
                          foil_texture_shape(texture, level), array));
    const foil_status status = foil_texture_copy_to_buffer(texture, foil_array_buffer(*array),
                                                           foil_array_offset(*array), &whole);
    if (status != FOIL_OK) {
        foil_array_release(*array);
        *array = NULL;
    }
    return status;
}
