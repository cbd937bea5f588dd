import assert from "node:assert/strict";
import { isOrdinaryCheck } from "../../../src/lessons/allowed/checks.ts";
import { isAllowedPreparation } from "../../../src/lessons/allowed/preparations.ts";
import { formsOf } from "../../../src/lessons/command_forms.ts";
import { applyRewrite, fixBetween } from "../../../src/lessons/fixes.ts";

/** Splits a list whose items are separated by line breaks or by ` ¦ `. */
const items = (text) => text.trim().split(/\n\s*| ¦ /);
const formOf = (command) => formsOf(command, {})[0];

function assertSorts(isAllowed, allowed, refused) {
  assert.deepEqual({
    refused: items(allowed).filter((item) => !isAllowed(item)),
    allowed: items(refused).filter(isAllowed),
  }, { refused: [], allowed: [] });
}

Deno.test("only installs, builds and code generation may be run first", () => {
  assertSorts(
    isAllowedPreparation,
    `npm ci ¦ yarn ¦ pnpm install --frozen-lockfile ¦ pnpm add -D @types/node@^22 ¦ cd web && bun i
    pnpm --filter @shop/core build ¦ pnpm -r build ¦ npm run build:types -w core ¦ yarn codegen
    yarn workspace core build ¦ pnpm db:generate ¦ npx prisma generate ¦ pnpm exec tsc -b
    npx playwright install chromium ¦ npx turbo run build --filter=core ¦ deno task build
    pip install -r requirements.txt ¦ python3 -m pip install -e ".[dev]" ¦ pip install "pytest>=8" -q
    source .venv/bin/activate && pip install -e . ¦ uv sync --all-extras ¦ uv pip install pyyaml
    poetry install --with dev ¦ python setup.py build_ext --inplace ¦ maturin develop
    go mod download ¦ go mod tidy ¦ go generate ./... ¦ CGO_ENABLED=0 go build -o bin/app ./cmd/app
    cargo build --release -p core ¦ cargo fetch ¦ ./mvnw -q clean install -pl core -am
    ./gradlew :core:generateProto ¦ ./gradlew assembleDebug ¦ bundle install
    bundle exec rake compile ¦ bin/rails assets:precompile ¦ dotnet restore ¦ dotnet build Shop.sln
    composer install ¦ composer dump-autoload ¦ MIX_ENV=test mix deps.get ¦ swift package resolve
    pod install ¦ make ¦ make -j8 ¦ make generate ¦ make deps ¦ make proto build ¦ ./configure
    cmake -S . -B build ¦ cmake --build build ¦ flutter pub get ¦ dart run build_runner build
    buf generate ¦ protoc -I proto --go_out=. proto/a.proto ¦ git submodule update --init --recursive
    ./scripts/build.sh ¦ node scripts/generate-types.js ¦ cargo vendor ¦ pip install -U pytest
    pip install --upgrade -r requirements.txt ¦ conda install -y numpy=1.26 ¦ dotnet add package Moq
    npm run build:engine ¦ ./gradlew generateJooq ¦ ./gradlew openApiGenerate ¦ make compile-shaders
    go get example.com/x@v1.2.0 ¦ NODE_ENV=production npm run build ¦ cmake --build build -t all`,
    `alembic downgrade base ¦ rails db:schema:load ¦ git switch --discard-changes main
    cp .env.example .env ¦ pnpm db:reset ¦ make deploy ¦ rails generate migration ¦ make clean
    rails generate model ¦ npx prisma migrate dev ¦ npx prisma db push ¦ npm run build:deploy
    npm run build:ship-it ¦ npm run generate:migration ¦ npm run generate:keys ¦ mvn clean deploy
    make build clean-db ¦ make install ¦ mvn install -DskipTests ¦ ./gradlew build -x test
    ./gradlew build publish ¦ ./gradlew clean ¦ npm install --force ¦ npm i -g pnpm ¦ yarn global add x
    npm install --legacy-peer-deps ¦ npm install --registry https://example.com ¦ npm update
    npm install github:a/b ¦ npm install a/b ¦ pip install --break-system-packages x ¦ npm
    pip install --user x ¦ pip install -i https://example.com x ¦ pip install git+https://example.com/x
    uv pip install --system x ¦ PIP_INDEX_URL=https://example.com pip install x ¦ sudo npm ci
    ssh build npm ci ¦ HUSKY=0 npm ci ¦ GOFLAGS=-insecure go mod download ¦ brew install jq
    cargo install just ¦ go install example.com/x@latest ¦ gem install rake ¦ docker compose up -d
    npx playwright install --with-deps ¦ npx prettier --write . ¦ npm run lint:fix ¦ cargo fmt
    cmake --build build --target install ¦ go build -o /usr/local/bin/app . ¦ make build DESTDIR=/
    npm run build -- --deploy ¦ rm -rf dist && npm run build ¦ source deploy.sh && make
    npm ci; make ¦ make $(cat goals) ¦ make > ~/.profile ¦ ./scripts/build.sh --push
    npm run build > src/app.js ¦ go get -insecure example.com/x ¦ go get -u ./... ¦ go get all
    go get example.com/x@none ¦ NODE_ENV=production npm ci ¦ npm run build:publish ¦ make build-db
    npm run build:start ¦ make build-and-launch ¦ npm run generate:invoices ¦ npx tsc -b --clean
    meson setup --wipe ¦ conda install -c someone numpy ¦ conda remove numpy ¦ API_MODE=mock npm ci`,
  );
});

Deno.test("a check is shown only if it does nothing but check", () => {
  assertSorts(
    isOrdinaryCheck,
    `pnpm -F web test ¦ npm test -- --watchAll=false --forceExit ¦ npx tsc --noEmit --skipLibCheck
    FORCE_COLOR=0 CI=1 npm test ¦ NODE_OPTIONS=--max-old-space-size=4096 pnpm build ¦ npm run lint:fix
    NODE_ENV=production npm run build ¦ npx prettier --write . ¦ pre-commit run --all-files
    SHOP_FIXTURES=small pytest ¦ DATABASE_URL=postgres://localhost/shop_test pytest -m "not slow"
    PYTHONPATH=src python -u tests/run.py ¦ uv run --with pyyaml pytest tests/test_deploy.py
    python manage.py test --keepdb ¦ tox -e py312,lint ¦ mypy --ignore-missing-imports src
    go test -race -run 'TestDelete|TestReset' ./internal/deploy/... ¦ mise run test:ci ¦ make -j4 lint test
    cargo build --release ¦ cargo clippy --all-targets -- -D warnings ¦ cargo test delete_user
    ./mvnw -q clean verify -pl core -Dtest=CartTest ¦ mvn clean install ¦ make test V=1
    ./gradlew :app:testDebugUnitTest --tests CartTest ¦ RAILS_ENV=test bundle exec rspec --seed 3
    bin/rails test test/models/cart_test.rb ¦ dotnet test --no-build -c Release ¦ php artisan test
    vendor/bin/phpunit --testsuite unit ¦ docker compose exec -T web pytest ¦ bash scripts/test.sh
    docker build -f Dockerfile -t shop . ¦ xcodebuild -scheme Shop -destination 'name=iPhone 16' test
    doppler run --config ci -- bun test ¦ npx dotenv -- jest
    source .venv/bin/activate && ruff check . ¦ export TZ=UTC && mix test ¦ cmake --build build -j 4`,
    `npx jest -u ¦ npm test -- --updateSnapshot ¦ npx playwright test --update-snapshots
    pytest --snapshot-update ¦ go test ./... -update ¦ cargo insta test --accept ¦ npm run test:update
    UPDATE_SNAPSHOTS=1 npm test ¦ INSTA_UPDATE=always cargo test ¦ make test UPDATE=1 ¦ make test ARGS=-u
    mvn package -DskipTests ¦ mvn verify -Dmaven.test.failure.ignore=true ¦ ./gradlew build -x test
    pytest --deselect tests/test_a.py ¦ pytest --ignore=tests/slow ¦ cargo test -- --skip slow
    SKIP=mypy pre-commit run ¦ HUSKY=0 npm test ¦ NODE_TLS_REJECT_UNAUTHORIZED=0 npm test
    PYTEST_ADDOPTS=--lf pytest ¦ LD_PRELOAD=x.so make test ¦ RAILS_ENV=production bin/rails test
    DATABASE_URL=postgres://db.example.com/shop pytest ¦ npx playwright test --project=production
    make build clean-db ¦ make clean-db test ¦ make build install ¦ mvn clean verify deploy
    ./gradlew build publish ¦ bin/rails db:schema:load test ¦ tox -e py312,release ¦ npm run build:deploy
    docker buildx build --push . ¦ ./scripts/build.sh publish ¦ dotnet build /p:DeployOnBuild=true
    cmake --build build --target install ¦ sudo make test ¦ bash -c 'sudo make test' ¦ ssh ci make test
    kubectl exec web -- pytest ¦ docker run --privileged shop pytest ¦ source prod.sh && pytest
    doppler run --config prd -- bun test
    unknown-wrapper npm test ¦ npm test || true ¦ npm test | tee log ¦ rm -r build && make`,
  );
});

Deno.test("a rewrite is the same check with another runner, wrapper, variable or folder", () => {
  const isLearnt = (pair) => {
    const [failed, passed] = pair.split(" → ").map(formOf);
    return !!fixBetween([failed], passed, [])?.fix;
  };
  assertSorts(
    isLearnt,
    `npm test → pnpm test ¦ bun test → bun run test ¦ npx jest → npm test ¦ npm install → pnpm install
    pytest -v → uv run pytest -q ¦ python -m pytest tests/a.py → poetry run pytest tests/a.py
    pytest → PYTHONPATH=src pytest ¦ pytest → source .venv/bin/activate && pytest
    pytest → DATABASE_URL=postgres://localhost/test pytest ¦ pytest → docker compose exec web pytest
    python tests/run.py → python3 tests/run.py ¦ npm test → cd web && npm test ¦ npm test → TZ=UTC npm test
    npm run build → NODE_OPTIONS=--max-old-space-size=4096 npm run build ¦ go test ./... → make test
    go test ./... → CGO_ENABLED=0 go test ./... ¦ mvn test → ./mvnw test ¦ rspec → bundle exec rspec
    gradle test → JAVA_HOME=/opt/jdk21 ./gradlew test ¦ phpunit → vendor/bin/phpunit
    cargo test → cargo nextest run ¦ dart test → flutter test ¦ mix test → MIX_ENV=test mix test
    npm test → API_MODE=mock npm test ¦ pytest → SHOP_CONFIG=config/test.toml pytest
    npm test → USE_MOCKS=1 npm test ¦ cargo test → cargo +nightly test ¦ pytest → tox -e py311
    vendor/bin/phpunit → php artisan test ¦ pytest → python manage.py test ¦ npm test → ./run test
    pytest → ./scripts/test.sh ¦ pytest tests/a.py → bin/test tests/b.py ¦ pytest x → bin/test x
    npm run build → NODE_ENV=production npm run build ¦ npm run build → npx vite build`,
    `pytest → pytest --lf ¦ pytest → uv run pytest --lf ¦ npm test → npm --force test
    npx eslint . --max-warnings 0 → pnpm exec eslint . ¦ npm test → npm run test:unit
    npm test → go test ./... ¦ flake8 → ruff check ¦ npm run lint → pnpm lint:fix
    cd web && npm test → cd api && npm test ¦ make test → sudo make test ¦ make test → make clean test
    pytest → LENIENT=1 pytest ¦ pytest → SKIP_DB=test pytest ¦ pytest → source .env && pytest
    pytest → DATABASE_URL=postgres://localhost/shop_prod pytest ¦ npm test → env HUSKY=0 npm test
    npm test → NODE_OPTIONS=--require=./patch.js npm test ¦ cargo build → RUSTFLAGS=-Awarnings cargo build
    npx jest → npx dotenv -- jest
    git push → git push -u origin main ¦ alembic upgrade head → uv run alembic upgrade head
    npm run deploy → pnpm run deploy ¦ npm install → pnpm install --force ¦ npm install → pip install x
    npm test → ./scripts/dropdb.sh test ¦ pytest → python scripts/db.py test ¦ npm test → helm test
    npm test → terraform test ¦ npm test → npx some-unknown-pkg test ¦ npm run build → eas build
    npm run lint → npx commitlint ¦ npm test → node node_modules/x/cli.js test ¦ helm test → make test
    pytest → CLEAR_DB=test pytest ¦ npm test → NODE_ENV=production npm test ¦ pytest → SHOP_AUTH=off pytest
    pytest → API_MODE=real pytest ¦ pytest → SHOP_API=api.example.com pytest ¦ pytest → APP_ENV=demo pytest
    pytest → SHOP_CONFIG=../other/a.toml pytest ¦ pytest → SHOP_DB=main pytest ¦ pytest → SHOP_QUICK=1 pytest
    pytest → SHOP_MODE=update pytest ¦ pytest → TEST_FILTER=cart pytest ¦ pytest → MIN_COVERAGE=10 pytest
    npm test → npm_config_script_shell=bin/x npm test ¦ npm test → pnpm test > package.json
    pytest → cd tests/unit && pytest ¦ pytest x → bin/test y ¦ pytest tests/a.py → bin/test --fast tests/a.py`,
  );
});

Deno.test("a rewrite gives a command that can be run, or none", () => {
  const cases = [
    ["pytest", "uv run pytest", "cd api && CI=1 pytest a.py", "cd api && CI=1 uv run pytest a.py"],
    ["pytest", "uv run pytest", "uv run pytest a.py", undefined],
    ["pytest", "uv run pytest", "pytest --snapshot-update", undefined],
    ["pytest", "cd api && pytest", "pytest -q", "cd api && pytest -q"],
    ["pytest", "cd api && pytest", "pytest api/test_a.py", undefined],
    ["pytest", "PYTHONPATH=src pytest", "cd api && pytest", undefined],
    ["pytest", ".venv/bin/pytest", "cd api && pytest", undefined],
    [
      "cd api && pytest",
      "cd api && uv run pytest",
      "cd api && pytest -q",
      "cd api && uv run pytest -q",
    ],
    ["pytest a.py", "bin/test a.py", "pytest -q b.py", "bin/test b.py"],
    ["pytest a.py", "bin/test a.py", "pytest -k cart b.py", undefined],
    ["npm test", "pnpm test", "npm publish", undefined],
    ["go test ./...", "make test", "go test ./...", "make test"],
    ["go test ./...", "make test", "go test -race ./...", undefined],
  ];
  for (const [failed, passed, command, expected] of cases) {
    const { fix } = fixBetween([formOf(failed)], formOf(passed), []);
    assert.equal(applyRewrite(fix.rewrite, formOf(command)), expected, `${passed}: ${command}`);
  }
});
