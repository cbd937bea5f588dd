class Carryover < Formula
  desc "{{description}}"
  homepage "{{url}}"
  version "{{version}}"
  license "MIT"

{{downloads}}

  def install
    bin.install "carryover"
    bash_completion.install "completions/carryover.bash" => "carryover"
    zsh_completion.install "completions/_carryover"
    fish_completion.install "completions/carryover.fish"
    doc.install "THIRD-PARTY-NOTICES.txt"
  end

  def caveats
    "Connect your agents with: carryover install --apply"
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/carryover --version")
    system bin/"carryover", "remember", "--global", "--kind", "fact", "--title", "Brewed", "--body", "Poured from a bottle"
    assert_match "global-fact-brewed", shell_output("#{bin}/carryover search bottle --all-projects")
  end
end
