import assert from "node:assert/strict";
import { remoteAddressOf } from "../../../src/projects/addresses.ts";
import { scenario, write } from "../../support/world.ts";

const SSH_CONFIG = `
Include conf.d/*.conf
Host github.com
  HostName ssh.github.com
Host *-work !private-work   # a second account
  Hostname=github.com
Host git.corp.example
  HostName 10.0.0.5
Host tunnel
  HostName localhost
Host web?
  LocalCommand dir C:\\
  HostName numbered.example
Match !final
  HostName wrong.example
Match exec "touch ran"
  HostName wrong.example
`;

const REWRITES = [
  { prefix: "gh:", base: "https://elsewhere.example/" },
  { prefix: "gh:team/", base: "git@github-work:team/" },
  { prefix: "https://github.com/", base: "https://mirror.corp.example/github/" },
];

const SAME = {
  "github.com/team/shop": [
    "https://github.com/Team/Shop.git",
    "git@github.com:team/shop.git",
    "ssh://git@ssh.github.com:443/team/shop.git",
    "git@github.com-work:team/shop",
    "ssh://github-work/team/shop",
    "gh:team/shop",
  ],
  "dev.azure.com/org/big team/_git/shop": [
    "https://org@dev.azure.com/org/Big%20Team/_git/shop",
    "git@ssh.dev.azure.com:v3/org/Big%20Team/shop",
    "https://org.visualstudio.com/DefaultCollection/Big%20Team/_git/shop",
    "org@vs-ssh.visualstudio.com:v3/org/Big Team/shop",
  ],
  "dev.azure.com/org/shop/_git/shop": [
    "https://dev.azure.com/org/_git/shop",
    "git@ssh.dev.azure.com:v3/org/shop/shop",
  ],
  "git.corp.example/team/shop": [
    "https://me@git.corp.example/scm/TEAM/shop.git",
    "https://git.corp.example:8443/bitbucket/scm/team/shop.git",
    "ssh://git@git.corp.example:7999/team/shop.git",
  ],
  "lab.corp.example/team/shop": ["lab:team/shop"],
  "gitlab.com/scm/team/shop": ["https://gitlab.com/scm/team/shop"],
  "private-work/team/shop": ["private-work:team/shop"],
  "github-work/team/shop": ["https://github-work/team/shop"],
  "numbered.example/team/shop": ["web1:team/shop", "WEB2:team/shop"],
  "web/team/shop": ["web:team/shop"],
  "tunnel/team/shop": ["tunnel:team/shop"],
};

scenario("every way to one repository gives one name, and no other repository's", (world) => {
  write(`${world.home}/.ssh/config`, SSH_CONFIG);
  write(`${world.home}/.ssh/conf.d/a.conf`, '\uFEFFHost lab\r\n\tHostName "%h.corp.example"\r\n');
  write(`${world.home}/.ssh/conf.d/loop.conf`, "Include ~/.ssh/conf.d/loop.conf\n");
  for (const [name, urls] of Object.entries(SAME)) {
    for (const url of urls) {
      assert.equal(remoteAddressOf(world.environment(), url, REWRITES)?.remote, name, url);
    }
  }
});
