// JavaScript values made from the library's. After a failure, Node-API's calls take NULL and fail
// in turn, so these need no checks: the result is NULL, which JavaScript sees as undefined.
#pragma once

#include "mailbox.h"
#include "objects.h"

napi_value value_from_number(napi_env env, double number);
napi_value value_from_boolean(napi_env env, bool truth);
// [token, status, message, ...details]
napi_value value_from_event(napi_env env, const Event *event);
// {features, refusals} of an instance; {features, limits, info} of an adapter or device.
napi_value value_describing(napi_env env, const Slot *slot);
