/** Which lines run a trap's command. A line counts only if it also holds the pattern's cue. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { commandMatcherFor } from "../../../src/text/commands/command_patterns.ts";
import { shellWord } from "../../../src/system/quoting.ts";
import { containsCue } from "../../../src/text/commands/cue.ts";
import { redact } from "../../../src/text/redact.ts";
import { seeded } from "../../support/property.ts";

const matches = (pattern, line) => containsCue(line, pattern) && commandMatcherFor(line)(pattern);

function check(pattern, yes, no = []) {
  assert.deepEqual(yes.filter((line) => !matches(pattern, line)), [], `${pattern} misses`);
  assert.deepEqual(no.filter((line) => commandMatcherFor(line)(pattern)), [], `${pattern} stops`);
}

/** Each takes a command as its last words. */
const PREFIXES = `sudo|sudo -E|sudo -u postgres|sudo -Eu postgres --|sudo --user=app A=1|doas -u app
  |env|/usr/bin/env -i A=1 B=2|env -u HOME -C api|env -|nohup|setsid -f|exec -a name|command|command -p
  |builtin command|/usr/bin/time -f %e|timeout 60|timeout -s KILL -k 5 $LIMIT|nice -n -5|nice -10
  |ionice -c 3|stdbuf -o L|stdbuf -oL|taskset -c 0,1|flock -w 5 /tmp/lock|caffeinate -i|busybox
  |xargs|xargs -0 -I {}|xargs -n1 -P 4|runuser -u app --|wsl.exe -d Debian -e|npx cross-env A=1
  |docker exec -it -u app db|docker compose -f prod.yml run --rm web|kubectl -n prod exec pod --
  |docker run --rm -v .:/app image|uv run|dotenv -e .env --|script -q /dev/null`
  .split(/\s*\|/);

/** Each takes a script as its last word. */
const SHELLS = `sh -c|bash -lc|bash -l -c|bash -c -l|bash -ce|bash -c --|bash -euo pipefail -c
  |bash -o errexit +o posix -O extglob -c|bash --login --noprofile -c|bash --rcfile rc -ic|/bin/dash -ec
  |zsh -f -c|ksh -c|ash -c|fish --command|tcsh -c|bash.exe -c|"$SHELL" -c|"\${SHELL:-sh}" -lc|eval
  |su -c|su - app -c|su -lc|flock /tmp/lock -c|script -qec|env -S|watch -n 5|ssh -p 22 -i key prod
  |npx -c|pwsh -NoProfile -Command|powershell.exe -ExecutionPolicy Bypass -c|cmd.exe /d /c`
  .split(/\s*\|/);

const MIGRATE = "alembic downgrade base";
const MENTIONS = [
  `echo ${MIGRATE}`,
  `grep -r "${MIGRATE}" docs`,
  `git commit -m "${MIGRATE}"`,
  `printf '%s' '${MIGRATE}'`,
];

Deno.test("a command is seen behind each wrapper and in each shell, and a mention is not", () => {
  const forms = [
    ...PREFIXES.map((prefix) => (line) => `${prefix} ${line}`),
    ...SHELLS.map((shell) => (line) => `${shell} ${shellWord(line)}`),
    (line) => `time -p ${line}`,
    (line) => `eval ${line}`,
    (line) => `find . -name '*.ini' -exec ls {} + -execdir ${line} \\;`,
    (line) => `trap ${shellWord(line)} EXIT`,
    (line) => `bash <<'EOF'\nset -e\n${line}\nEOF`,
    (line) => `sudo -u app sh -s -- one <<-EOF\n\t${line}\n\tEOF`,
    (line) => `ssh prod <<EOF\n${line}\nEOF`,
    (line) => `ssh prod bash -s <<EOF\n${line}\nEOF`,
    (line) => `ssh prod 'bash -s' <<EOF\n${line}\nEOF`,
    (line) => `cat <<EOF | tee log | sudo bash\n${line}\nEOF`,
    (line) => `bash -c "$(cat <<'EOF'\n${line}\nEOF\n)"`,
    (line) => `bash <<< ${shellWord(line)}`,
    (line) => `echo ${shellWord(line)} | sh`,
    (line) => `printf '%s\\n' ls ${shellWord(line)} | bash -`,
    (line) => `source <(echo ${shellWord(line)})`,
  ];
  check(
    "alembic downgrade",
    forms.map((form) => form(MIGRATE)),
    forms.flatMap((form) => MENTIONS.map(form)),
  );
});

Deno.test("wrappers and shells may be nested in any order", () => {
  const layer = fc.oneof(
    fc.constantFrom(...PREFIXES.filter((prefix) => !prefix.startsWith("uv")))
      .map((prefix) => (line) => `${prefix} ${line}`),
    fc.constantFrom(...SHELLS).map((shell) => (line) => `${shell} ${shellWord(line)}`),
  );
  const nests = (layers, mention) => {
    const wrap = (line) => layers.reduce((inner, around) => around(inner), line);
    check("alembic downgrade", [wrap(MIGRATE)], [wrap(mention)]);
  };
  const layers = fc.array(layer, { minLength: 2, maxLength: 4 });
  fc.assert(fc.property(layers, fc.constantFrom(...MENTIONS), nests), seeded(400));
});

Deno.test("text that no shell runs is not a command", () => {
  check("git push", ["$(which git) push", '"$(command -v git)" push', "my-wrapper git push"], [
    "man git push",
    "sudo -l git push",
    "bash -n -c 'git push'",
    "bash -c 'echo $0' 'git push'",
    "bash notes.sh <<EOF\ngit push\nEOF",
    "cat > release.sh <<EOF\ngit push\nEOF",
    "python3 - <<EOF\ngit push\nEOF",
    "echo git push | xargs",
    "echo git push | grep push | wc -l",
    "echo git push; sh other.sh",
    "sudo -u app echo git push",
    "uv run echo git push",
    "find . -name git -o -name push",
  ]);
  check("terraform", ["sudo terraform"], ["command -v terraform", "sudo -u terraform ls"]);
});

Deno.test("a program is the same by any path to it", () => {
  const pushes = ["git push", "/usr/bin/git push", "/opt/homebrew/bin/git push", "git.exe push"];
  for (const git of ["git", "/usr/bin/git", "/home/linuxbrew/.linuxbrew/bin/git", "git.exe"]) {
    check(`${git} push`, pushes, ["git pull", "/usr/bin/legit push", "ls /usr/bin/git push"]);
  }
  const deploys = [
    "scripts/deploy.sh",
    "/home/dev/checkout/scripts/deploy.sh prod",
    '"$ROOT"/scripts/deploy.sh',
    "cd scripts && ./deploy.sh",
    "cd scripts && bash -o pipefail deploy.sh",
    "sh ../scripts/deploy.sh",
    ". ~/shop/scripts/deploy.sh",
  ];
  const others = ["docs/deploy.sh", "cat scripts/deploy.sh", "bash -n scripts/deploy.sh"];
  for (const folder of ["", "./", "/srv/infrastructure/", "~/shop/", "'/My Long Folder Name'/"]) {
    check(`${folder}scripts/deploy.sh`, deploys, others);
  }
  check("script/test", ["/srv/shop/script/test"], ["test -f a", "npm test"]);
  check("./install", ["./install", "bash install"], ["npm install"]);
  check("scripts/*", ["scripts/seed", "/srv/shop/scripts/seed"], ["ls", "./configure", "/bin/ls"]);
  check("node_modules/.bin/prisma migrate", ["npx prisma@6 migrate reset"]);
  check("python manage.py flush", ["/srv/venv/bin/python /srv/shop/manage.py flush"]);
  check("python /srv/shop/manage.py flush", ["python manage.py flush"]);
  check("sudo rm", ["sudo /bin/rm a"], ["rm a"]);
  check("rm -rf dist", ["rm -rf ./dist", "/bin/rm -rf /srv/shop/dist"], ["rm -rf distant"]);
  check("rm -rf /var/data", ["rm -rf /var/data"], ["rm -rf data", "rm -rf /tmp/var/data"]);
  check("rm -rf /", ["rm -rf /"], ["rm -rf .", "rm -rf /tmp"]);
  check("git push origin main", ["git push origin main"], ["git push origin fix/main"]);
  check("python -m alembic downgrade", ["python -m alembic downgrade base"]);
});

Deno.test("a pattern that was redacted matches with its secret, and with any other", () => {
  const commands = [
    (secret) => `mysql -u root -p${secret} shop`,
    (secret) => `mysql --password='${secret}' shop`,
    (secret) => `psql postgres://app:${secret}@prod/db`,
    (secret) => `psql "postgres://app:${secret}@prod/db"`,
    (secret) => `PGPASSWORD=${secret} psql -h prod`,
    (secret) => `curl -H "Authorization: Bearer ${secret}" https://prod/wipe`,
    (secret) => `redis-cli -a ${secret} flushall`,
    (secret) => `deploy --token ${secret}`,
    (secret) => `sshpass -p ${secret} ssh prod`,
    (secret) => `vault login ${secret}`,
  ];
  const secret = "hunter2Xk93mQp7Lw20zz";
  for (const command of commands) {
    const pattern = redact(command(secret));
    assert.ok(!pattern.includes(secret), pattern);
    check(pattern, [command(secret), command("$OTHER"), pattern], [`echo ${command(secret)}`]);
  }
  check(redact(commands[2](secret)), [], [`psql postgres://app:${secret}@test/db`]);
});
