/** A command's kind comes from its program and verbs. */
import assert from "node:assert/strict";
import { readCommandLine } from "../../../src/text/commands/shell.ts";

const COMMANDS = {
  test: `
    python -W error -m pytest -x
    py -3 -m pytest
    python -m unittest discover -s tests
    python -m coverage run -m pytest
    coverage run --source=shop -m pytest
    uv run --extra dev pytest
    conda run -n shop pytest
    .venv/bin/pytest
    .venv/bin/python -m pytest
    tox -e py312
    nox -s tests
    hatch test
    hatch run test:cov
    pdm run test
    poetry run poe test
    python manage.py test shop
    ./manage.py test
    python -m django test
    python setup.py test
    cd tests && python runtests.py forms --settings=test_sqlite
    ./tests/runtests.py forms
    bin/test sympy/core
    python bin/test
    python tests/run.py
    uv run tests/run_tests.py
    ./scripts/test.sh unit
    bash scripts/run-tests.sh
    script/test
    ./dev test
    cargo nextest run
    cargo test -p shop
    mvn -B clean compile test
    ./gradlew clean :app:test
    ./gradlew spotlessApply test
    mvn -X test
    ./gradlew testReleaseUnitTest
    npm run test:install
    sbt test
    bundle exec rake test
    bin/rails test
    bin/rspec
    ruby -Itest test/cart_test.rb
    dotnet test Shop.sln
    vendor/bin/phpunit
    php vendor/bin/phpunit
    composer test
    mix test
    swift test
    flutter test
    ctest --test-dir build
    meson test -C build
    ninja -C build test
    bazel test //...
    make -j4 clean test
    pnpm -w test
    node --import tsx --test
    npx playwright test
    docker compose -f ci.yml run --rm web pytest
    docker-compose exec web bin/rails test
    docker compose exec -T web python manage.py test`,
  lint: `
    ruff check .
    python -m flake8
    tox -e lint
    pre-commit run --all-files
    golangci-lint run
    swiftlint
    bin/lint
    npm run test:lint
    ./gradlew ktlintCheck
    mvn checkstyle:check
    bundle exec rubocop
    dart analyze`,
  format: `
    ruff format --check
    cargo fmt --check
    dotnet format
    ./gradlew spotlessCheck
    npm run check:format
    vendor/bin/pint`,
  "type-check": `
    uv run mypy .
    hatch run types:check
    tox -e mypy
    pnpm check-types
    node --run typecheck
    npm run test:types
    vendor/bin/phpstan analyse
    cargo check`,
  build: `
    python -m build
    python setup.py build_ext --inplace
    mvn clean install
    gradle build -x test
    cmake --build build
    meson compile -C build
    make -j8
    npm run build:types
    ./build.sh
    docker build .`,
  check: `
    python manage.py check
    ./mvnw clean verify
    ./scripts/ci.sh`,
  undefined: `
    python check_types.py
    python test_fix.py
    python3 -m py_compile shop/cart.py
    python -m compileall shop
    python build_index.py
    ./format_dates.sh
    uv run lint_report.py
    bun scripts/test-login.ts
    deno run -A check_types.ts
    go run test.go
    node --check test.js
    bash -n scripts/test.sh
    python src/run.py
    cmake -B build
    tox -e docs
    pre-commit install
    npx playwright install
    bin/rails db:test:prepare
    npm run generate:types
    make clean
    pip install pytest
    createdb test
    psql test
    touch test
    cp a.txt build`,
};

Deno.test("the usual checks of each language have their kind, and scratch scripts have none", () => {
  const wrong = Object.entries(COMMANDS).flatMap(([kind, lines]) =>
    lines.trim().split(/\n\s*/).flatMap((line) => {
      const found = readCommandLine(line).jobs.map(({ check }) => String(check)).join();
      return found === kind ? [] : `${line}: ${found}`;
    })
  );
  assert.deepEqual(wrong, []);
});

Deno.test("the shell's own test is a look-up", () => {
  assert.deepEqual(readCommandLine("test -f a && /usr/bin/test -d b").jobs, []);
});
