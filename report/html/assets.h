// The files of style/ and script/, joined at build time by embed.cmake.
#pragma once

namespace corr::html {

extern const char* const page_style;
extern const char* const page_script;

}  // namespace corr::html
