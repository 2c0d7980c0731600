#pragma once

// The build makes these from transform.js, and from validate.js with its
// imports.

namespace postern::sandbox {

extern const char* const kTransformScript;
extern const char* const kValidateScript;

}  // namespace postern::sandbox
