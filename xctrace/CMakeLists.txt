find_package(pugixml REQUIRED)
pkg_check_modules(plist REQUIRED IMPORTED_TARGET GLOBAL libplist-2.0)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET GLOBAL libzip)
corr_module(xctrace RECURSE USES model PRIVATE pugixml::pugixml PkgConfig::plist PkgConfig::zip)
