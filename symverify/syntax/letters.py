"""The letters that LaTeX spells with a backslash, and those that look like functions, by their names as symbols."""

_NAMES = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi varpi "
    "rho varrho sigma varsigma tau upsilon phi varphi chi psi omega "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell hbar aleph imath jmath"
)
LETTERS = dict(zip(_NAMES.split(), "αβγδϵεζηθϑικϰλμνξπϖρϱσςτυϕφχψωΓΔΘΛΞΠΣΥΦΨΩℓℏℵıȷ", strict=True))
FUNCTION_LETTERS = frozenset({"f", "g", "h", "F", "G", "L", "R", "ell", "phi", "varphi", "Phi", "psi", "Psi"})
