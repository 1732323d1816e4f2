bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/vendor-completions
# Shells find a completion by the command's name, which --program-prefix changes.
COMPLETION_PATHS = name=$$(echo gputop | sed '$(transform)'); \
	bash='$(DESTDIR)$(bashcompletiondir)'/$$name; zsh='$(DESTDIR)$(zshcompletiondir)'/_$$name

install-completions:
	$(MKDIR_P) '$(DESTDIR)$(bashcompletiondir)' '$(DESTDIR)$(zshcompletiondir)'
	$(COMPLETION_PATHS); \
	sed "s/[@]gputop[@]/$$name/" '$(srcdir)/completions/gputop.bash' >"$$bash" && \
	sed "s/[@]gputop[@]/$$name/" '$(srcdir)/completions/gputop.zsh' >"$$zsh" && \
	chmod 644 "$$bash" "$$zsh"

uninstall-completions:
	$(COMPLETION_PATHS); rm -f "$$bash" "$$zsh"

INSTALL_TARGETS += install-completions
UNINSTALL_TARGETS += uninstall-completions
EXTRA_DIST += completions/gputop.bash completions/gputop.zsh
