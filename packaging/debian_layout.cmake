# Moves the staged files to where Debian expects them, just before they are packed.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)

# Debian's zsh does not search /usr/share/zsh/site-functions.
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
file(CREATE_LINK NOTICES ${share}/doc/corr/copyright SYMBOLIC)

file(GLOB pages ${share}/man/man1/*.1)
execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
