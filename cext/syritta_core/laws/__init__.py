"""Control laws: what the shadower would like to do, before the guard has its say."""
