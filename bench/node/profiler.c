// ../profile.h as a Node addon. A WebGPU provider's own code is in an addon too.
#include "profile.h"

#include <node_api.h>

static napi_value start(napi_env env, napi_callback_info info) {
    (void)info;
    if (!profile_start()) napi_throw_error(env, NULL, "cannot start the profiler's timer");
    return NULL;
}

static napi_value enter(napi_env env, napi_callback_info info) {
    napi_value argument;
    uint32_t phase = PHASE_UNTIMED;
    napi_get_cb_info(env, info, &(size_t){1}, &argument, NULL, NULL);
    napi_get_value_uint32(env, argument, &phase);
    profile_phase = (Phase)phase;
    return NULL;
}

static napi_value has_enough(napi_env env, napi_callback_info info) {
    (void)info;
    napi_value answer = NULL;
    napi_get_boolean(env, profile_has_enough(), &answer);
    return answer;
}

static napi_value stop(napi_env env, napi_callback_info info) {
    (void)info;
    napi_value share = NULL;
    napi_create_double(env, profile_stop(".node"), &share);
    return share;
}

NAPI_MODULE_INIT() {
    const napi_property_descriptor functions[] = {{"start", .method = start},
                                                  {"enter", .method = enter},
                                                  {"hasEnough", .method = has_enough},
                                                  {"stop", .method = stop}};
    napi_define_properties(env, exports, sizeof functions / sizeof *functions, functions);
    return exports;
}
