MAIL_SERVER = "mail.shop.example"
MAIL_PASSWORD = "plum-Kettle-47-orbit"
