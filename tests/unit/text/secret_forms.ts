/** Texts for the redactor. In a form, `§` stands for the secret. */

const SIGNS = { "⏎": "\n", "⇥": "\t", "´": "`" };

/** One text a line, in which `⏎` is a line break, `⇥` a tab and `´` a backtick. */
export const lines = (text) =>
  text.replace(/^\n|\n$/g, "").split("\n").map((line) =>
    line.replace(/[⏎⇥´]/g, (sign) => SIGNS[sign])
  );

/** Forms that hide any value, a plain word too. */
export const FIRM = lines(String.raw`
export DB_PASSWORD=§
contraseña: §
mot de passe : §
DB_SENHA=§
Пароль: §
密码：§
local password = [[§]]
PASSWORD equ "§"
ACL SETUSER app on >§ ~*
docker login --password-stdin -u a <<< "§"
sudo -S ls <<< '§'
mssql-cli -S h -U sa -P §
aws configure set aws_secret_access_key §
npm config set //registry.npmjs.org/:_authToken §
DB_PASSWORD_STAGING=§
PASS=§
PGPASSWORD=§ psql -h db
MYSQL_PWD=§ mysql shop
SSHPASS=§ sshpass -e ssh box
API_KEY='§'
GITHUB_TOKEN=§ make release
Server=db;Uid=sa;Pwd=§;
Server=db;User Id=sa;Password=§;Encrypt=true
"Host=db;Password=§"
{"pass":"§"}
{"client_secret": "§", "id": 7}
{\"apiKey\":\"§\"}
{'password': '§'}
password: §
db:⏎  password: §  # rotate⏎  port: 5432
password: |⏎  §⏎user: app
password:⏎  "§"
password                 = §
db_password              = "§"
spring.datasource.password=§
apiKey: string = "§"
password: Optional[str] = "§"
const PASSWORD: &'static str = "§";
var password string = "§"
password := "§"
char password[] = "§";
Dim password As String = "§"
let token = String::from("§");
password = SecretStr("§")
secret = b"§"
password = """§"""
password <- "§"
:password => "§"
'password' => '§',
DB_PASSWORD ?= §
os.environ["API_KEY"] = "§"
ENV['SECRET_KEY_BASE'] ||= '§'
$env:DB_PASSWORD = "§"
set DB_PASSWORD=§
setx DB_PASSWORD "§"
ENV DB_PASSWORD §
define('DB_PASSWORD', '§');
os.Setenv("DB_PASSWORD", "§")
os.getenv("DB_PASSWORD", "§")
props.put("password", "§");
source.setPassword("§");
process.env.DB_PASSWORD || "§"
if (password === "§") {
connect(user="app", password="§")
<password>§</password>
<wsse:Password Type="text">§</wsse:Password>
<password><![CDATA[§]]></password>
<add key="DbPassword" value="§" />
<property name="connection.password">§</property>
<user name="app" password="§"/>
<key>Password</key>⏎<string>§</string>
- name: DB_PASSWORD⏎  value: "§"
{"name": "API_TOKEN", "value": "§"}
- value: "§"⏎  name: DB_PASSWORD
<setting name="Password" serializeAs="String"><value>§</value>
password: !!str §
my $pass = q(§);
source.password("§")
mount -t cifs -o username=app,password=§,vers=3 //box/share /mnt
curl --user app:§ x
https://x-access-token:§@example.com/a
SET PASSWORD FOR 'app'@'db' = '§';
variable "db_password" {⏎  type = string⏎  default = "§"⏎}
CREATE ROLE app WITH PASSWORD '§';
CREATE LOGIN app WITH PASSWORD = N'§';
CREATE USER app IDENTIFIED BY '§';
alter user app identified with mysql_native_password by '§';
**Password:** §
machine example.com login app password §
machine example.com⏎  login app⏎  password §
requirepass §
db.example.com:5432:shop:app:§
//registry.example.com/:_authToken=§
mysql -u root -p§ shop
mysqldump -uroot -p'§' shop
docker exec db mariadb -p§
redis-cli -h cache -a § ping
redis-cli AUTH §
sshpass -p § ssh -p 2222 box
docker login -u app -p § registry.example.com
az login --service-principal -u app \⏎  -p § --tenant t
mongosh -u app -p §
sqlcmd -S db -U sa -P §
mosquitto_pub -u app -P § -t a
ipmitool -H bmc -U admin -P § power on
ldapsearch -D cn=admin -w § -b dc=example
unzip -P § a.zip
7z a -p§ a.7z
ssh-keygen -t ed25519 -N '§' -f key
openssl pkcs12 -export -passout pass:§
openssl enc -aes-256-cbc -k § -in a
keytool -list -storepass § -keystore a.jks
htpasswd -bc users app §
rabbitmqctl add_user app §
smbclient //box/share -U app%§
lftp -u app,§ ftp.example.com
sqlplus app/§@orcl
snmpwalk -v2c -c § router
security add-generic-password -a app -s mail -w §
ConvertTo-SecureString "§" -AsPlainText -Force
net use Z: \\box\share /user:app §
plink -pw § box
wget --http-password=§ example.com
gpg --batch --passphrase § -d a.gpg
java -Djavax.net.ssl.keyStorePassword=§ -jar a.jar
kubectl create secret generic db --from-literal=password=§
helm install db --set auth.rootPassword=§,auth.database=shop
curl -u admin:§ x
curl -sSu 'me@example.com:§' x
http -a app:§ example.com
echo § | docker login -u app --password-stdin
echo 'app:§' | chpasswd
echo "§" | sudo -S true
requests.get(url, auth=("app", "§"))
new NetworkCredential("app", "§")
DriverManager.getConnection(url, "app", "§")
postgres://app:§@db.internal/shop
redis://:§@cache:6379/0
smtp://me@example.com:§@mail.example.com:587
app:§@tcp(db:3306)/shop
jdbc:oracle:thin:app/§@db:1521/shop
jdbc:postgresql://db/shop?user=app&password=§&ssl=true
`);

/** Forms that are also ways to talk, and hide a value that looks like a secret. */
export const LOOSE = lines(String.raw`
SharedAccessSignature=§
the password is §.
ParameterKey=DBPassword,ParameterValue=§
my api key is §
Password (staging): §
*Password*: §
{password, <<"§">>}
(def api-key "§")
set -gx API_TOKEN §
proxy_set_header Authorization "Basic §";
az sql server create -u app -p §
deploy --key §
next=PASSWORD%3D§
Use token § for now
Log in with password: § and then look around
- **API key**: §
| password | § |
AWS_SECRET_ACCESS_KEY = §
STRIPE_KEY=§
API_KEY_EU=§
aws configure set aws_secret_access_key §
npm config set //registry.example.com/:_authToken §
gh secret set DEPLOY_TOKEN --body §
login --token §
vault login §
dotnet nuget push a.nupkg -k §
{ user: app, password: §, port: 5432 }
"auth": "§"
client-key-data: §
PrivateKey = §
X-Api-Key: §
Authorization: Bearer §
curl -H 'authorization: Basic §' x
headers["Authorization"] = "Token §"
Cookie: theme=dark; sid=§
Set-Cookie: sid=§; Path=/; SameSite=None
https://§@git.example.com/a/b.git
https://a.blob.core.windows.net/c/d?sv=2024-05-04&sig=§&sp=r
https://b.s3.amazonaws.com/k?X-Amz-Expires=60&X-Amz-Signature=§
https://maps.example.com/api?key=§&q=a
https://example.com/back?access_token=§&state=1
https://hooks.slack.com/services/§
`);

export const KEPT = lines(String.raw`
La contraseña debe tener 12 caracteres
Le mot de passe expire demain
密码：必须至少包含十二个字符
パスワード: 管理者に聞いてください
grep -c x <<< "line2 of 30"
sudo -S ls <<< "$PASSWORD"
The config access_token lives in Vault
docker run -p 5432:5432 -u 1000:1000 postgres
password: must be at least 12 characters
fixed in 3f786850e387550fdab836ed7e6dc881de23001b
id 123e4567-e89b-12d3-a456-426614174000
const token = await getToken(user);
password: string;
privateKey: Uint8Array
password: z.string().min(8),
password = request.form["password"]
self.password = password
connect(user=user, password=password)
connect(password=db_pw2, port=5432)
{ token: accessToken, secret: user1Secret }
apiKey: process.env.API_KEY
TOKEN=$GITHUB_TOKEN
PASSWORD=$(cat /run/secrets/db)
password: <your password>
API_KEY=your-api-key-here
token: "{{ vault_token }}"
max_tokens: 4096
max_token=4096
TOKEN_TTL=3600s
PASSWORD_MIN_LENGTH=12
PRIMARY_KEY = id
const TOKEN_KEY = "access_token";
cacheKey: "a1b2c3d4e5f6a7b8c9"
fetch(url, { credentials: "include" })
credentials: 'same-origin'
secrets: inherit
id-token: write
"password": "Password"
"passwordError": "Wrong password"
["username", "password", "email"]
getSecret("db2-main")
<input type="password" name="password">
<label for="password">Password</label>
the task-runner-configuration-file
http://localhost:3000/a@b
https://registry.example.com:4873/@team/shop
https://example.com/search?key=title&code=404
git@example.com:team/shop.git
ssh://git@example.com:2222/team/shop.git
docker run -u 1000:1000 image
docker run -u node:node image
docker run -u app1:staff2 -p 8080:80 image
mysql -u root -p shop2024
private_key: keys/deploy2
NPM_TOKEN 2026-03-06T13:20:39Z
docker run --name mysql -p 3306:3306 mysql
docker run --name mysql -p3306:3306 mysql
mysql -u root -p shop
mysql -P 3306 -h db
psql -p 5432 -U app
redis-cli -p 6379 ping
ssh -p 2222 -i ~/.ssh/id_ed25519 box
mkdir -p build/a1b2c3
docker login -u app --password-stdin
Pass the --token option to log in
The --password flag is deprecated
Give mysql the -p flag and it prompts
The token: it expires daily
The password is stored in 1Password
Passwords use argon2id, and the secret is base64
Rotate the password every 90days
--- PASS: TestV2Parser (0.00s)
All tests pass: 120/120
PWD=/home/app/shop
PRIVATE_KEY=/etc/ssl/private/shop2.key
GOOGLE_APPLICATION_CREDENTIALS=./keys/ci-2024.json
private_key: ~/.ssh/id_ed25519
ssl_key = "certs/server1.pem"
DB_PASSWORD_FILE=/run/secrets/db1
secretName: shop-tls-2024
Set-Cookie: SameSite=None needs Secure
Send Authorization: Bearer tokens only over TLS
A key starts with -----BEGIN RSA PRIVATE KEY----- and must be mode 600.⏎Never commit it.
Between -----BEGIN PRIVATE KEY----- and -----END PRIVATE KEY----- stands base64.
Wrap it in <private> tags, and it is left out.
Text after <private> is dropped. So mind that.
The "<private>" tag ends at "</private>", as in HTML.
`);
