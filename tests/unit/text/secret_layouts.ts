/** Secrets in sentences, tables, fences and commands, in many languages. `§` stands for the secret. */
import { lines } from "./secret_forms.ts";

/** Forms that hide any value, even a plain word. */
export const ANY_VALUE = lines(String.raw`
Password:⏎§
Password:⏎⏎§⏎⏎Then log in.
The database password is:⏎⏎    §
**Password:**⏎§
Here is the admin password:⏎´´´⏎§⏎´´´
The password for staging:⏎⏎´´´text⏎§⏎´´´⏎Keep it safe.
DB_PASSWORD⏎~~~⏎§⏎~~~
Passphrase:⏎> §
client_secret:⏎´§´
Пароль:⏎§
密码：⏎§
| user | password |⏎|---|---|⏎| app | § |⏎| ops | § |
| Host | Password (prod) | Port |⏎| :-- | :-: | --: |⏎| db1 | ´§´ | 5432 |
user | password⏎--- | ---⏎app | §
 id | login | password⏎----+-------+---------⏎  1 | app   | §⏎(1 row)
+------+----------+⏎| user | password |⏎+------+----------+⏎| app  | § |⏎+------+----------+
| Name | Value |⏎|---|---|⏎| DB_PASSWORD | § |⏎| DB_HOST | db1.internal |
| **Password** | § |
|password|§|
| 用户 | 密码 |⏎|---|---|⏎| app | § |
| Логин | Пароль |⏎|---|---|⏎| app | § |
username,password⏎app,§⏎ops,§
"name","url","password"⏎"Shop, EU","https://example.com","§"
user;passwort;rolle⏎app;§;admin
user⇥password⇥role⏎app⇥§⇥admin
service,client_secret⏎billing,§
DB_PASSWORD,§
password⇥§
use § as the password
Log in as admin with § as the password.
Enter "§" as the passphrase when it asks.
´§´ is the database password
the password is §
The admin password is §, so try again.
My wifi password is "§" now
The password for the staging database is §.
I changed the password to §.
user: admin, password: §
Log in with password: §
Username: app Password: §
POSTGRES_PASSWORD: §
api_key: §
API key: §
client_secret = §
GITHUB_TOKEN: §
export SECRET_KEY=§
{"access_token": "§"}
Подключись к базе, пароль: §
Пароль от базы: §
Passwort: §
Κωδικός πρόσβασης: §
Şifre: §
Mật khẩu: §
كلمة المرور: §
סיסמה: §
पासवर्ड: §
密码是“§”
パスワードは「§」です
пароль «§»
ПАРОЛЬ=§
gh secret set DEPLOY --body §
gh secret set DEPLOY -R team/shop -b "§"
gh secret set DEPLOY --body="§" --env prod
gh secret set DEPLOY <<< "§"
gh secret set DEPLOY <<EOF⏎§⏎EOF
echo § | gh secret set DEPLOY
echo -n "§" | npx wrangler secret put STRIPE
printf '%s' '§' | docker secret create db -
printf § | gcloud secrets create db --data-file=-
echo -n '§' | gcloud secrets versions add db --data-file=-
echo "§" | vercel env add API_KEY production
echo § | pass insert -e shop/db
echo § | secret-tool store --label=db app shop
echo § | helm registry login -u app --password-stdin r.example.com
echo -e "§\n§" | passwd app
chpasswd <<EOF⏎app:§⏎EOF
heroku config:set API_KEY=§ -a shop
fly secrets set STRIPE=§ MAILER='§' --app shop
supabase secrets set RESEND=§
netlify env:set API_TOKEN §
netlify env:set STRIPE § --secret
doppler secrets set STRIPE §
doppler secrets set STRIPE="§" -p shop
vault kv put secret/shop username=app value=§
kubectl create secret generic db --from-literal=username=app --from-literal=dsn=§
kubectl -n shop create secret generic db \⏎  --from-literal dsn='§'
aws secretsmanager create-secret --name db --secret-string §
aws secretsmanager put-secret-value --secret-id db --secret-string '§'
aws ssm put-parameter --name /shop/db --value § --type SecureString
az keyvault secret set --vault-name shop --name db --value "§"
dotnet user-secrets set "Stripe:Live" "§"
dotnet user-secrets set Mailer § --project src/Shop
pulumi config set --secret stripe §
npx sst secret set Stripe §
eas secret:create --name STRIPE --value §
ansible-vault encrypt_string '§' --name db
npm config set _authToken §
yarn config set npmAuthToken §
git config --global github.token §
git config sendemail.smtpPass §
poetry config pypi-token.pypi §
poetry config http-basic.shop app §
ngrok config add-authtoken §
setx API_KEY §
setx /M DB_PASSWORD §
launchctl setenv API_TOKEN §
set -gx DB_PASSWORD §
cmdkey /add:box /user:app /pass:§
htpasswd -nbB app §
openssl passwd -6 §
mysqladmin -u root password §
security add-generic-password -s mail -a app -w '§' -U
Set-Secret -Name db -Secret "§"
root password:⏎  §
- Password:⏎  §
The Redis password is⏎§
Your temporary password:⏎⏎§⏎⏎Please change it.
SMTP_PASSWORD:⏎´´´⏎§⏎´´´
1. Enter the passphrase:⏎   ´´´⏎   §⏎   ´´´
| Env | DB user | DB password |⏎| --- | --- | --- |⏎| stage | shop | § |⏎| prod | shop | § |
| Setting | Value |⏎|:--|:--|⏎| Host | db |⏎| Password | ´§´ |
| Account | Passphrase |⏎|-|-|⏎| backup | § |
host,port,user,password,database⏎db,5432,app,§,shop
email;password⏎a@example.com;§
key,value⏎smtp_password,§⏎smtp_port,25
Name⇥Client Secret⏎web⇥§
url,username,password⏎https://example.com/login,ann,§⏎
You can use § as the admin password.
Sign in using § as your password
Our postgres password is §
pw is fine but the sudo password is §. Don't share it.
login: bob / password: §
JWT_SECRET: §
      MYSQL_ROOT_PASSWORD: §
secret_key = §
ACCESS_TOKEN = §
apiKey: §
aws_secret_access_key = §
Contraseña: §
Senha do admin: §
Mot de passe : §
Логин: admin, пароль: §
gh secret set -b § NPM
gh secret set NPM --org acme --visibility all --body '§'
flyctl secrets set -a shop SESSION=§
heroku config:set -a shop STRIPE_SECRET=§ LOG=1
wrangler secret put MAIL <<< §
echo '§' | podman secret create pg -
printf "%s" "§" | vercel env add DB_PASSWORD preview
vault kv patch -mount=secret shop stripe=§
vault write secret/shop password=§
kubectl create secret docker-registry r --docker-username=a --docker-password=§
oc create secret generic s --from-literal="dsn=§"
aws secretsmanager update-secret --secret-id a --secret-string="§"
aws ssm put-parameter --name /a/db_password --value "§" --overwrite
az keyvault secret set -n a --vault-name v --value=§
infisical secrets set MAILER=§
railway variables --set "API_KEY=§"
pnpm config set //npm.example.com/:_authToken=§
git config --local http.proxyPassword "§"
echo "root:§" | sudo chpasswd
echo § | sudo passwd --stdin app
htpasswd -b -c /etc/nginx/.htpasswd admin §
dotnet user-secrets set --id shop "Db:Main" "§"
setx OPENAI_API_KEY "§" /M
[Environment]::SetEnvironmentVariable("API_TOKEN", "§", "User")
modal secret create mail SMTP=§
glab variable set DEPLOY § --masked
bundle config gems.example.com app:§
firebase functions:config:set stripe.secret="§"
Admin password⏎´´´⏎§⏎´´´
DB password (staging):⏎§
The SMTP password is:⏎´§´
REDIS_PASSWORD⏎§
passphrase =⏎    "§"
"password":⏎  "§",
| Role | Login | Password | Notes |⏎|--|--|--|--|⏎| QA | qa@example.com | § | reset weekly |
| Key | Value |⏎|---|---|⏎| ´client_secret´ | ´§´ |
│ user │ password │⏎├──────┼──────────┤⏎│ bob  │ § │
Username,Password,Notes⏎bob,§,"likes tea, coffee"
id⇥pass⇥user⏎1⇥§⇥bob
Just use ´§´ as the DB password for now
Please type § as the passphrase
The root password is ´§´.
Okay, the password is: §
the wifi pass: "§"
set the signing secret: "§"
WEBHOOK_SECRET: §
STRIPE_API_KEY=§ npm start
private_key_passphrase: §
SECRET_TOKEN = §
gh secret set MY_THING --app actions --body "§" && echo ok
echo -n § | gh secret set FOO -R a/b
cd api && fly secrets set --stage FOO=§
npx supabase secrets set --project-ref abc MY_THING=§
vault kv put -mount=kv app/db pw=§
kubectl create secret generic s --from-literal='foo=§' -n prod
az webapp config appsettings set -n a --settings DB_PASSWORD=§
az ad sp credential reset --id a --password §
gcloud sql users set-password root --instance=a --password §
aws iam create-login-profile --user-name a --password §
docker secret create pw - <<< '§'
doppler secrets set -p a -c dev FOO §
security add-internet-password -a me -s x.com -w §
npm config set @acme:_authToken "§" --location=user
git config --global hub.oauthtoken §
echo '§' | docker login ghcr.io -u me --password-stdin
printf 'bob:§\n' | chpasswd
`);

/** Forms that are also ways to talk, and hide a value that looks like a password. */
export const PASSWORD_LIKE = lines(String.raw`
Password⏎§
## API key⏎⏎§
Here is your token:⏎§
Secret:⏎´´´⏎§⏎´´´
Paste this password into the form:⏎´´´⏎§⏎´´´
mytool --password \⏎  §
| Service | API key |⏎|---|---|⏎| maps | § |
| Service | Token |⏎|---|---|⏎| ci | § |
| API_TOKEN | production | § |
name, password⏎app, §
USER    PASSWORD⏎app     §
§ is the API key
§ is my password.
Use § for the password and app for the user.
Try § as your access token.
Log in with § (password) and app (user).
the secret is §
The API key for the maps service is §.
the password should be §
the password is **§**
Das Passwort für die Datenbank lautet §.
§ ist das Passwort.
La contraseña de la base de datos es §.
Usa § como contraseña.
Le mot de passe est §
A senha do banco é §
La password è §
Het wachtwoord is §
Hasło do bazy to §
Heslo je §
Salasana on §
A jelszó §
Kata sandinya adalah §
Mật khẩu là §
Veritabanı şifresi §
Пароль от базы данных — §
Зайди с паролем §
Используй § как пароль
Токен: §
API-ключ: §
Секретный ключ: §
Ο κωδικός πρόσβασης είναι §
كلمة السر هي §
رمز عبور § است
הסיסמה היא §
पासवर्ड § है
数据库密码是§，帮我连一下
密码为§。
把密码改成§，谢谢
密碼：§（測試用）
密码＝§
口令 §
API密钥是§
令牌：§
token是§，别泄露
用§作为密码
§是数据库的密码
パスワードは§です。
パスワードを§に変更した
APIキーは§です
トークン：§
§がパスワードです
비밀번호는 §입니다
API 키: §
토큰은 § 입니다
รหัสผ่านคือ § ครับ
API token⏎§
The access token is below.⏎´´´⏎§⏎´´´
**Client secret**⏎⏎´§´
| Name | Secret |⏎|---|---|⏎| webhook | § |
app,api_key⏎maps,§
§ is our staging API key, keep it safe
"§" is the token for CI
I set § as the root password yesterday
§ will be the new password
the password I use for staging is §
My password on that box was §
Мой пароль — §.
Новий пароль: §
Mein Passwort ist § und bleibt so.
Mi contraseña es §
Minha senha é §, obrigado
Moje hasło: §
Şifrem §
Lösenordet är §
服务器的root密码是 § ，端口22
登录密码：§；用户名：admin
我的密钥为§
请使用密码§登录
账号admin，密码§
管理者パスワード：§
DBのパスワードは § にしました
アクセストークンは§
비밀번호: §
DB 비밀번호는 §이에요
รหัสผ่าน: §
كلمة المرور الجديدة هي §
मेरा पासवर्ड § है।
Mật khẩu của tôi là §
Token⏎§
Here's the API key you asked for:⏎⏎§
Bot token:⏎´´´sh⏎§⏎´´´
| App | Client ID | Client secret |⏎|---|---|---|⏎| web | abc | § |
name,token⏎ci,§
§ is the admin password, don't lose it
§ is the secret for the webhook
Put § in as the API key
Connect with § as the token.
The access token for prod is §
Токен бота: §
Пароль к серверу: §
Der API-Schlüssel ist §
La clave de API es §
Le jeton est §
Il mio token è §
数据库的口令为§
访问令牌是 §
我把 redis 密码设置为§了
接続パスワードは§でお願いします
シークレットキー：§
관리자 암호는 §예요
Ο κωδικός είναι §
`);

/** Values that only some forms hide, each with what is left of its text. */
export const SPECIAL_VALUES = [
  ["password: purple-monkey-dishwasher", "password: [redacted]"],
  ["password: sacred-compass-turkey", "password: [redacted]"],
  ["passphrase: correct horse battery staple", "passphrase: [redacted]"],
  ["The passphrase is violet anchor pencil moon. Go on.", "The passphrase is [redacted]. Go on."],
  ["GPG_PASSPHRASE=violet anchor pencil\nPORT=1", "GPG_PASSPHRASE=[redacted]\nPORT=1"],
  ["App password: qzvk wmrt hjdx plnb", "App password: [redacted]"],
  [`Seed phrase:\n\`\`\`\n${"zoo ".repeat(11)}about\n\`\`\``, "Seed phrase:\n```\n[redacted]\n```"],
  ['echo "violet anchor" | gh secret set X', 'echo "[redacted]" | gh secret set X'],
  ["密码是天王盖地虎2024，别说出去", "密码是[redacted]，别说出去"],
  ["パスワードはひみつ2024です", "パスワードは[redacted]です"],
  ["DB_PASSWORD=天王盖地虎", "DB_PASSWORD=[redacted]"],
  ['{"password": "天王盖地虎"}', '{"password": "[redacted]"}'],
  ["密码是Madeup#41x帮我连一下", "密码是[redacted]帮我连一下"],
  ["密码：Ｍａｄｅｕｐ４１", "密码：[redacted]"],
  ["The password, by the way, is Madeup#41x", "The password, by the way, is [redacted]"],
  ["Пароль для входа k9Qm2ZxT7vLp4Rs8Wd3N", "Пароль для входа [redacted]"],
  [`Token:\n${"Zq7x".repeat(200)}\nDone`, "Token:\n[redacted]\nDone"],
  [`Токен для CI: ${"Zq7x".repeat(200)}`, "Токен для CI: [redacted]"],
  ["пароль: ВыдуманныйПароль", "пароль: [redacted]"],
  ['password: "autoclave"', 'password: "[redacted]"'],
  ['password: "#abc123"', 'password: "[redacted]"'],
  ['secret: "my dog is called rex"', 'secret: "[redacted]"'],
  ["POSTGRES_PASSWORD: example", "POSTGRES_PASSWORD: [redacted]"],
  ["Primary key: Zq7xK2mP9vL4nR8tW3yB", "Primary key: [redacted]"],
  ["echo app:swordfish | /usr/sbin/chpasswd", "echo app:[redacted] | /usr/sbin/chpasswd"],
  ["密码是123456", "密码是[redacted]"],
  ["The PIN is 4821.", "The PIN is [redacted]."],
  ["POSTGRES_PASSWORD: mysecretpassword", "POSTGRES_PASSWORD: [redacted]"],
  ["my api key is qwhdkzmxnvbfjr", "my api key is [redacted]"],
  ["invalid token: Zq7xK2mP9vL4nR8tW3yB", "invalid token: [redacted]"],
];

export const ORDINARY = lines(String.raw`
All three checks pass: ´lint´
All three checks pass: ´lint´, ´typecheck´ and ´test:e2e´.
Both suites pass: "integration" and "e2e"
These now pass:⏎´´´⏎test_parse_v2⏎´´´
The second pass: ´optimise´
Checks that pass: typecheck
Pass: ´eslint´
Unexpected token: foo
Unexpected token: 'identifier'
SyntaxError: Unexpected token: "function"
Unexpected token: user_id2
invalid token 'x'
error: unrecognized token: "2abc34"
Parse error, expected token: ´semicolon´
unexpected token=RIGHT_PAREN at 3:4
syntax error near unexpected token ´newline'
{ type: "keyword", token: "function" }
The next token is Identifier2
Unknown key: "timeout"
The secret: ´patience´
The secret is patience.
The key is consistency.
The password is incorrect.
The password is hashed, then stored.
the password is case-sensitive
The password is mandatory
The password is plaintext.
Check that the password is strong.
If the password is blank, ask again.
The password is whatever you chose.
The password for the database is elsewhere.
The API key is invalid.
The access token is short-lived.
The token is base64url
The public key is AAAAC3NzaC1lZDI1NTE5AAAAIK8x2
The cache key is 3f786850e387550fdab836ed
Send the password to Alexandra.
Here is the password.
Below is the API key.
The problem is the password.
1Password is the password manager.
argon2id is the password hash
Use bcrypt as the password hasher.
Use user_id2 as the key.
Use ´GITHUB_TOKEN´ as the password.
Use anything as the password.
Use the token as the password.
3f786850 is the key commit
failed to read password: timeout
Password: unchanged
password: minimum twelve characters long
passphrase: leave empty for none
The passphrase is never written down.
self.password = hashed
password = candidate.strip()
login({ user: name, password: plain })
api_key: Optional[str] = None
api_key = settings
accessToken: refreshed,
if not password:⏎    return
for token in tokens:⏎    continue
Enter password:⏎Sorry, try again.
Password:⏎Username:
username⏎password⏎address1
DB_PASSWORD=⏎DB_HOST=db1
password:⏎  minLength: 12
Reset the password:⏎´´´sh⏎./scripts/reset2.sh⏎´´´
To get a token:⏎´´´⏎gh auth login⏎´´´
Set this secret:⏎´´´⏎AWS_S3_BUCKET⏎´´´
## Password⏎⏎Overview
The token was added in:⏎⏎3f786850e387550fdab836ed7e6dc881de23001b
| Field | Type |⏎|---|---|⏎| password | varchar |⏎| api_key | VARCHAR(255) |
| Variable | Description |⏎|---|---|⏎| DB_PASSWORD | Database password |
| Variable | Source |⏎|---|---|⏎| DB_PASSWORD | Doppler |
| Token | Meaning |⏎|---|---|⏎| IDENTIFIER | a name |⏎| color-blue-500 | a colour |
| Secret | Used by |⏎|---|---|⏎| NPM_TOKEN | release |⏎| shop-tls-2024 | ingress |
| Key | Value |⏎|---|---|⏎| retries2 | 3 |
| Suite | Pass | Fail |⏎|---|---|---|⏎| unit | 120/120 | 0 |
| Method | Password | Notes |⏎|---|---|---|⏎| sso | no | n/a |⏎| basic | required | hashed |
| Password | Strength |⏎|---|---|
| Model | Tokens |⏎|---|---|⏎| large | 128000 |
username,password,address1
id,password_hash,token_count⏎1,none,4096
connect(host, password,⏎  database, timeout)
user, password, host⏎first, second, third
cat password.txt | base64 | pbcopy⏎cat other | sha256sum | pbcopy
gh secret set DEPLOY < key.pem
gh secret set DEPLOY --body "$DEPLOY"
gh secret set DEPLOY --repo team/shop2
gh secret list --env production
Run gh secret set DEPLOY and then push.
Use doppler secrets set for each variable
gh variable set REGION --body europe2
echo "$TOKEN" | gh secret set DEPLOY
cat key.json | docker secret create gcp -
echo production | vercel env add NODE_ENV
echo y | fly secrets unset OLD
echo done | tee passwd.log
heroku config:set NODE_ENV=production
fly secrets set LOG_LEVEL=debug
netlify env:set NODE_VERSION 20
kubectl create secret tls shop --cert=tls.crt --key=tls.key --dry-run=client
kubectl create secret generic db --from-file=config=app.json
kubectl get secret db -o jsonpath={.data.password}
vault kv get -field=password secret/shop
aws ssm put-parameter --name /shop/region --value europe --type String
aws secretsmanager get-secret-value --secret-id shop2
az keyvault secret show --name db2 --vault-name shop
dotnet user-secrets list --project src/Shop
git config credential.helper osxkeychain
git config user.signingkey 3AA5C34371567BD2
npm config set registry https://registry.example.com
setx PATH "C:\tools"
Пароль должен содержать не менее 12 символов
Пароль хранится в 1Password
Пароль: не менее 12 символов
Пароль неверный.
Нужно включить oauth2proxy
Ключ: значение
Токен истекает через 3600 секунд
Das Passwort ist falsch.
Das Passwort wird mit argon2id gehasht.
La contraseña es incorrecta.
La clave es la paciencia.
Le mot de passe est obligatoire.
密码是错误的，请重试
密码：至少8个字符
密码使用AES256加密
密码是用bcrypt加密的
密码长度为8-20位
令牌有效期为3600秒
token: 使用OAuth2认证
パスワードは8文字以上です
パスワードはbcryptでハッシュ化されます
キーワードはTypeScript5です
비밀번호는 8자 이상이어야 합니다
{"password": "密码"}
{"password": "Пароль", "confirmPassword": "Повторите пароль"}
password: "请输入密码"
password: "Mot de passe"
All 42 tests pass: ´deno task test´
Now these pass: ´test_login_v2´, ´test_logout´
Lint and types pass: clean
CI should pass: "green"
First pass: ´collect´, second pass: ´emit´
SyntaxError: Unexpected token 'export'
Uncaught SyntaxError: Unexpected token: punc (})
yaml: line 3: found unexpected token: "mapping_end"
ParseError: bad token: ´endblock´
Error: Unexpected token: T_STRING
jq: error: syntax error, unexpected token: INVALID_CHARACTER
Lexer emits token: NUMBER
The lexer returned token: "identifier"
KeyError: missing key: 'user_id2'
The password is expired.
The password is nullable
The password is redundant.
The password is compromised, so rotate it.
The password is configurable.
The password is secret.
The default password is documented in the README.
The passphrase is optional but recommended.
Their password is terrible.
The password is separate.
My password is longer.
Password: see the team vault
Password: (unchanged)
Password: managed by Terraform
Forgot password: redirect
Reset password: pending
API key: revoked
API key: present
API key: configured
client_secret: undefined
access_token: string | null
password: Annotated[str, Field(min_length=8)]
const { password: hashed, ...rest } = user;
user.password = await argon2.hash(input.password)
password = getpass()
token = lexer.next2()
What is the password?
This is the API key.
Which is the right token?
OAuth2 is the token format
SHA256 is the key algorithm
RS256 is the signing key type
Use Auth0 for the password reset flow.
Use Postgres16 as the token store.
Treat whitespace as the password.
The token is in ~/.config/gh/hosts.yml
The API key is in 1Password.
The secret is named prod-db-2024
The key for the map is user2id
Change the password:⏎´´´bash⏎passwd⏎´´´
Generate a secret:⏎´´´⏎openssl rand -hex 32⏎´´´
The token looks like:⏎´´´⏎<header>.<payload>.<signature>⏎´´´
Steps to reset the password:⏎- Navigate⏎- Submit
### API key⏎⏎Authentication
Password:⏎Permission denied
Fields:⏎- password⏎- remember
| Column | Type | Null |⏎|---|---|---|⏎| password | text | no |⏎| token | uuid | yes |
| Name | Required | Default |⏎|---|---|---|⏎| API_KEY | yes | - |⏎| DB_PASSWORD | yes | none |
| Feature | Status |⏎|---|---|⏎| Reset password | Shipped |⏎| API key | Backlog |
| Provider | API key |⏎|---|---|⏎| Ollama | unneeded |⏎| OpenAI | OPENAI_API_KEY |
| Key | Action |⏎|---|---|⏎| Ctrl+F12 | Search |
| Test | Pass |⏎|---|---|⏎| e2e | Chrome120 |
SELECT id,password,salt2 FROM users⏎WHERE a,b,c
import { password, token2 } from "./a"
gh secret set --help
gh secret set -f .env.production
gh secret delete OLD_TOKEN
wrangler secret put API_KEY --env staging
docker secret create site_cert ./site.crt
echo "Setting up" && gh secret set A < a.txt
fly secrets set DATABASE_URL=$DATABASE_URL
vault kv put secret/shop @data.json
git config --get github.token
npm config get _authToken
Сбросьте пароль через email
Пароль: обязателен
Введите пароль и нажмите Enter
Passwort: mindestens acht Zeichen
La contraseña es obligatoria para OAuth2
密码不能为空
密码是必填项
请把密码保存到1Password里
token是JWT格式
密钥是RSA2048位的
パスワードは必須です
トークンはlocalStorageに保存されます
비밀번호는 필수입니다
gh pr create --title "Explain gh secret set here" --body-file - <<EOF⏎Adds a page⏎EOF
echo hello | git hash-object --stdin
Then create secret with type=opaque
The secret settings use retries=three
Public key: age1lvyvwawkr0mcnnnncaghunadrqkmuf9e6507
from keys import (⏎    Ed448PrivateKey,⏎    Ed448PublicKey,⏎)
def auth(user, password):⏎    """Returns a header."""
Fix the password in URLs [#12](https://example.com/pull/12)
Token.String: "#AB0909"
Задайте пароль с помощью usermod -p для разблокировки
Both builds pass: ´compat´ and ´launcher´
They all pass: "unit", "e2e2"
Tests that still don't pass: ´should_retry_3x´
error TS1005: Unexpected token: 'readonly'
Unexpected token ILLEGAL
Invalid or unexpected token: "template"
error: expected one of ´,´ or ´}´, found token: ´struct´
Unexpected end of input after token: 'return'
Syntax error on token "public", delete this token
The password is weak.
The password is wrong, try again.
the password is salted and hashed
The password is unreadable.
The admin password is blank by default.
The secret is out.
The token is valid for 15min.
The API key is per-user.
Password: required, 12+ characters
Password reset: complete
Password policy: strict
Secret scanning: enabled
Token usage: 15000tokens
Token budget:⏎200000
API key rotation:⏎quarterly
Where to put the API key:⏎´´´⏎.env.local⏎´´´
Run this to get the token:⏎´´´⏎make token⏎´´´
The key file:⏎´´´⏎id_ed25519⏎´´´
| Endpoint | Auth |⏎|---|---|⏎| /v1/users | OAuth2 |⏎| /v1/ping | Bearer |
| Option | Default |⏎|---|---|⏎| password | (none) |⏎| token | null |
| Screen | Owner |⏎|---|---|⏎| Change password | Priyanka |
| Token | Hex |⏎|---|---|⏎| primary | #1A73E8 |⏎| surface2 | #FFFFFF |
name,type⏎password,string⏎token,string
Cmd+Shift+P is the key
´user.id´ is the cache key
Redis7 is the token cache
Use HS256 for the token.
The primary key is 123e4567-e89b-12d3-a456-426614174000
DB_PASSWORD=ваш_пароль
API_KEY=你的密钥
rg '(token|password|secret)' src || echo Exit2Code9
value too great for base (error token is "08abc12x")
heroku config:get API_KEY
aws ssm get-parameter --name /a/password --with-decryption
gh secret set API_KEY -e production
kubectl describe secret db-creds-2
Не храните пароль в репозитории
Пароль: минимум 8 символов
密码是否正确需要后端校验
令牌是OAuth2的一部分
パスワードをリセットしてください
`);
